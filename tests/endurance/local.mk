# Other people's programs, checkers and scale.
