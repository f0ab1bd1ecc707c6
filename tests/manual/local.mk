# The commands of the manual, its man pages and completion.
