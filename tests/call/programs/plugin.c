/* Built with -DNUMBER it defines number(), and without it calls that. */
int number(void);

#ifdef NUMBER
int number(void)
{
	return NUMBER;
}
#else
int run(void);

int run(void)
{
	return 100 + number();
}
#endif
