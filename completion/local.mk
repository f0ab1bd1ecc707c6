# Completion for bash and zsh.
bashcompletiondir = $(datadir)/bash-completion/completions
zshcompletiondir = $(datadir)/zsh/site-functions
dist_bashcompletion_DATA = completion/lttctf.bash
dist_zshcompletion_DATA = completion/_lttctf
