/* CTF 1.8 chooses a variant's option by a label of its tag, and CTF 2 by ranges of its own. */
#ifndef LTTCTF_CONVERT_TAGS_H
#define LTTCTF_CONVERT_TAGS_H

#include "tools/ctf/model/plan.h"
#include "tools/ctf/tsdl/field-names.h"

/* For CTF 2. Returns false if the ranges of two options overlap. */
bool tags_set_choices(struct arena *arena, struct ctf_reference *reference,
		      const struct ctf_type *tag, const struct ctf_step *variant);

/* For CTF 1.8. Gives the tag a label for each option, and renames one whose label is taken. */
void tags_add_labels(struct field_names *names, struct ctf_type *tag,
		     const struct ctf_step *variant, struct ctf_field *options);

/* TSDL allows no label for a value that the enumeration cannot hold. */
void tags_fit_mappings(struct arena *arena, struct ctf_type *enumeration);

#endif
