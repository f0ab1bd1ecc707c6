# That each event is stored once or counted: models, single steps and kills.
