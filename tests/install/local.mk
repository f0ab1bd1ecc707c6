# Installing, packages, and what earlier versions stored.
