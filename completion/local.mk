# Completion for bash and zsh.
bashcompletiondir = $(datadir)/bash-completion/completions
zshcompletiondir = $(datadir)/zsh/site-functions
dist_bashcompletion_DATA = completion/lttctf.bash
dist_zshcompletion_DATA = completion/_lttctf

lttctf_SOURCES += \
	tools/ctl/complete/complete.c tools/ctl/complete/complete.h \
	tools/ctl/complete/help.c tools/ctl/complete/help.h \
	tools/ctl/complete/offers.c tools/ctl/complete/offers.h \
	tools/ctl/complete/words.c tools/ctl/complete/words.h
