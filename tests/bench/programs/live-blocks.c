/* Usage: live-blocks COUNT. Ends with that many blocks in two binary trees, and loses one. */
#include <stdlib.h>

struct node {
	struct node *left, *right;
	long value;
};

static struct node *volatile root;

static struct node *make_tree(unsigned long count)
{
	struct node *node = count ? malloc(sizeof(*node)) : NULL;

	if (node)
		*node = (struct node){ make_tree(count / 2), make_tree((count - 1) / 2), 0 };
	return node;
}

int main(int argc, char **argv)
{
	unsigned long count = argc > 1 ? strtoul(argv[1], NULL, 10) : 0;

	root = make_tree(count / 2);
	root = make_tree(count / 2);
	return 0;
}
