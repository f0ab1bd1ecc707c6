// Linked into late.c, whose step call-library then uses new and delete.
extern "C" int library_sum(int left, int right)
{
	char *volatile some = new char[6001];
	char *volatile none = new char[0];

	delete[] some;
	delete[] none;
	return left + right;
}
