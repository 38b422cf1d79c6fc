-- The virtual tables and functions, which hprof-query and libhprof_sqlite.so add. None is stored.
-- A table with HIDDEN columns is a function of those: SELECT * FROM fields(0x7f001230).
-- Its `rowid` starts again for each argument, so only the two together tell its rows apart.
-- `_extra` catches a second argument, which is an error.

CREATE TABLE object ( -- every object, class objects too; indexed by id, class_id and dominator_id
    id INTEGER,                    -- the file's own
    class_id INTEGER,              -- class.id
    bytes INTEGER,                 -- shallow size
    retained_bytes INTEGER,        -- what a collection would free without it; 0 if unreachable
    dominator_id INTEGER,          -- NULL at the top of the tree, and if unreachable
    reachability TEXT,             -- strong, soft, weak, finalizer, phantom or unreachable
    trace_serial INTEGER           -- where it was allocated; that trace is empty unless an agent knew
);

CREATE TABLE reference ( -- every reference that finds an object; indexed by from_id and to_id
    from_id INTEGER,               -- the holder
    to_id INTEGER,                 -- what it holds
    field TEXT                     -- a field's name, '[3]', or a class's '<super>' or '<loader>'
);

CREATE TABLE instances ( -- instances(name or id): the objects of a class and its subclasses
    id INTEGER,                    -- the object
    class_id INTEGER,              -- its own class
    bytes INTEGER,                 -- shallow size
    retained_bytes INTEGER,        -- retained size
    reachability TEXT,             -- as in object
    _class HIDDEN, _extra HIDDEN, rowid HIDDEN, PRIMARY KEY (_class, rowid)
) WITHOUT ROWID;

CREATE TABLE fields ( -- fields(id): an instance's fields, inherited ones last
    name TEXT,                     -- the field
    type TEXT,                     -- object, boolean, char, float, double, byte, short, int or long
    value,                         -- a number, or an id for an object
    declared_by TEXT,              -- the class that has the field
    _id HIDDEN, _extra HIDDEN, rowid HIDDEN, PRIMARY KEY (_id, rowid)
) WITHOUT ROWID;

CREATE TABLE statics ( -- statics(name or id): a class's static fields
    name TEXT,                     -- the field
    type TEXT,                     -- as in fields
    value,                         -- a number, or an id for an object
    class_id INTEGER,              -- tells classes of one name apart
    _class HIDDEN, _extra HIDDEN, rowid HIDDEN, PRIMARY KEY (_class, rowid)
) WITHOUT ROWID;

CREATE TABLE elements ( -- elements(id): an array's elements
    position INTEGER,              -- from 0
    value,                         -- a number, or an id for an object
    _id HIDDEN, _extra HIDDEN, rowid HIDDEN, PRIMARY KEY (_id, rowid)
) WITHOUT ROWID;

CREATE TABLE items ( -- items(id): what a list, set or queue holds; for a map, its values
    position INTEGER,              -- from 0, in its own order if it has one
    id INTEGER,                    -- the item; NULL for null
    number,                        -- the item if it is a primitive, which has no id
    _id HIDDEN, _extra HIDDEN, rowid HIDDEN, PRIMARY KEY (_id, rowid)
) WITHOUT ROWID;

CREATE TABLE entries ( -- entries(id): what a map holds
    key INTEGER,                   -- an id; NULL for null
    value INTEGER,                 -- an id; NULL for null
    key_number,                    -- the key if it is a primitive, which has no id
    value_number,                  -- the same for the value
    column_key INTEGER,            -- in a Guava Table, whose row is the key: the id of the column
    _id HIDDEN, _extra HIDDEN, rowid HIDDEN, PRIMARY KEY (_id, rowid)
) WITHOUT ROWID;

CREATE TABLE path ( -- path(id): a shortest path of the best strength from a root to an object
    depth INTEGER,                 -- 0 for the root
    id INTEGER,                    -- the object at this step
    class TEXT,                    -- its class; 'class NAME' for a class object
    field TEXT,                    -- how the step before holds it
    _id HIDDEN, _extra HIDDEN, rowid HIDDEN, PRIMARY KEY (_id, rowid)
) WITHOUT ROWID;

CREATE TABLE "CLASS" ( -- each class by its name in quotes, or as "NAME@0xID": its own instances
    "@id" INTEGER,                 -- the object
    "@bytes" HIDDEN,               -- shallow size; not in SELECT *
    "@retained_bytes" HIDDEN,      -- retained size; not in SELECT *
    FIELD                          -- a column for each field; "pkg.Super.name" for a hidden one
);

CREATE TABLE "FUNCTIONS" ( -- an id that is an argument may also be text: '0x7f001230'
    "field(id, path)",             -- a value such as 'a.b.c' or 'table[3].key'; of a class, a static. A name that no class has is an error
    "string(id)",                  -- the text of a String, StringBuilder, StringBuffer or char[]
    "class_name(id)",              -- the name of an object's class; for a class's id, its own name
    "length_of(id)"                -- an array's length, or the items in a collection
);
