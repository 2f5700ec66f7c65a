from core.starter import starter_entries

STARTER = starter_entries()  # as an English helpline has it
STARTER_BY_ID = {entry.id: entry for entry in STARTER}
