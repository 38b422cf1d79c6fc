-- The tables of a database. SQLite keeps the comments, so `.schema` in its shell shows them.
-- Ids are the file's own; a negative one was made up for something that has none. Names that start
-- with an underscore are private, and may change with the database's version.

CREATE TABLE source ( -- one row: the file that was imported
    file TEXT NOT NULL,            -- as it was named; '-' for stdin
    member TEXT,                   -- the dump's name inside an archive
    other_member TEXT,             -- a second dump in that archive, which was passed over
    format TEXT NOT NULL,          -- binary, text, cpu=old, or dalvik for its native profiler
    version TEXT,                  -- '1.0.2'
    id_size INTEGER,
    captured_ms INTEGER,           -- when the file was started, since 1970; text gives no time zone
    file_bytes INTEGER NOT NULL,   -- as stored
    dump_bytes INTEGER NOT NULL,   -- uncompressed
    partial INTEGER NOT NULL,      -- 1 if the file is damaged, and so everything here is partial
    damage TEXT,                   -- what is wrong with it, and where
    lost_bytes INTEGER NOT NULL,   -- that were skipped to get past damage
    snapshots INTEGER NOT NULL,    -- heap snapshots in the file
    unknown_records INTEGER NOT NULL, -- skipped, because their kind is unknown
    options TEXT NOT NULL,         -- the import's flags that change results
    imported_by TEXT NOT NULL,     -- the toolkit's version
    _identity BLOB                 -- path, size and time of the file
);

CREATE TABLE finding ( -- what is wrong with the file, or worth knowing: a row for each kind
    code TEXT NOT NULL,
    severity TEXT NOT NULL,        -- note, warning or error
    offset INTEGER,                -- of the first case, in the uncompressed file
    line INTEGER,                  -- instead, in a text file
    count INTEGER NOT NULL,        -- cases, or bytes
    message TEXT NOT NULL
);

CREATE TABLE heap ( -- one row for the snapshot that was analysed, if there is one
    snapshot INTEGER NOT NULL,     -- counted from 1
    objects INTEGER NOT NULL,      -- class objects too
    bytes INTEGER NOT NULL,        -- their shallow sizes
    record_bytes INTEGER NOT NULL, -- what their records take in the file
    reference_count INTEGER,
    dangling_references INTEGER,   -- those that name no object
    filler_objects INTEGER,        -- int[] that nothing refers to: probably the collector's filler
    filler_bytes INTEGER,
    layout TEXT NOT NULL,
    layout_basis TEXT NOT NULL,    -- constants, addresses, dialect, assumed or option
    header_bytes INTEGER,          -- these four are NULL for a text file, which states its sizes
    reference_bytes INTEGER,
    array_base_bytes INTEGER,
    alignment_bytes INTEGER,
    _id_count INTEGER,             -- distinct ids
    _dominator_rows INTEGER        -- before all but the largest were left out
);

CREATE TABLE reachability ( -- the heap, by the weakest link on each object's best path
    name TEXT PRIMARY KEY,         -- strong, soft, weak, finalizer, phantom or unreachable
    objects INTEGER NOT NULL,
    bytes INTEGER NOT NULL
);

CREATE TABLE class (
    id INTEGER PRIMARY KEY,
    name TEXT NOT NULL,            -- as in Java source; several loaders may define one name
    super_id INTEGER,
    loader_id INTEGER,             -- NULL for the boot loader
    objects INTEGER NOT NULL DEFAULT 0, -- reachable or not; class objects are java.lang.Class's
    bytes INTEGER NOT NULL DEFAULT 0,
    reachable_objects INTEGER DEFAULT 0,
    reachable_bytes INTEGER DEFAULT 0,
    retained_bytes INTEGER DEFAULT 0, -- by its objects; one below another is counted once
    unloaded INTEGER NOT NULL DEFAULT 0, -- while the file was being written
    _index INTEGER,                -- stands for it in the chunks
    _value_bytes INTEGER           -- of its own fields in an instance's record
);
CREATE INDEX class_by_name ON class (name);

CREATE TABLE field ( -- the fields that each class declares
    class_id INTEGER NOT NULL,
    is_static INTEGER NOT NULL,
    position INTEGER NOT NULL,     -- in the file's order, from 0
    name TEXT,
    type TEXT NOT NULL,            -- object, boolean, char, float, double, byte, short, int or long
    value,                         -- of a static; an id for an object
    _offset INTEGER,               -- among the class's own values in an instance's record
    PRIMARY KEY (class_id, is_static, position)
) WITHOUT ROWID;

CREATE TABLE root ( -- the garbage collector's roots, as the file lists them
    object_id INTEGER,
    kind TEXT NOT NULL,
    thread_serial INTEGER,
    frame_depth INTEGER            -- in that thread's trace
);

CREATE TABLE dominator ( -- the largest rows of the dominator tree, grouped and folded
    rank INTEGER PRIMARY KEY,      -- by retained size, from 1; a parent ranks before its children
    parent_rank INTEGER,
    position INTEGER NOT NULL,     -- in the order of an indented listing
    depth INTEGER NOT NULL,        -- 0 at the top
    id INTEGER NOT NULL,           -- the object, or the one that retains most in a group
    class_id INTEGER NOT NULL,
    field TEXT,                    -- through which the parent holds it
    objects INTEGER NOT NULL,      -- siblings of this class and field
    folded_objects INTEGER NOT NULL, -- the rest of the chains that they head
    bytes INTEGER NOT NULL,        -- shallow, of both
    retained_bytes INTEGER NOT NULL
);

CREATE TABLE thread (
    serial INTEGER PRIMARY KEY,
    name TEXT,
    group_name TEXT,
    parent_group_name TEXT,
    object_id INTEGER,
    trace_serial INTEGER,          -- its stack in the snapshot, or else where it started
    daemon INTEGER,
    ended INTEGER NOT NULL DEFAULT 0,
    retained_bytes INTEGER,        -- by its Thread object, which holds its frames' locals
    state TEXT,                    -- from a text file's MONITOR DUMP
    java_id INTEGER,               -- Thread.getId(); this and the rest are from our agent
    is_virtual INTEGER,
    started_ms INTEGER,            -- since 1970; NULL if it was before the recording
    ended_ms INTEGER
);

CREATE TABLE thread_monitor ( -- from a text file's last MONITOR DUMP
    thread_serial INTEGER NOT NULL,
    monitor INTEGER NOT NULL,      -- a number that tells monitors apart
    class_name TEXT NOT NULL,
    relation TEXT NOT NULL         -- owns, enters (is blocked on it) or awaits (a notify)
);
CREATE INDEX thread_monitor_by_thread ON thread_monitor (thread_serial);

CREATE TABLE method (
    id INTEGER PRIMARY KEY,
    full_name TEXT NOT NULL,       -- 'com.shop.Cart.total'
    class_id INTEGER,
    class_name TEXT NOT NULL,
    name TEXT NOT NULL,
    signature TEXT NOT NULL,       -- '(I)J', or empty
    source_file TEXT NOT NULL,     -- or empty
    UNIQUE (full_name, signature, source_file, class_id)
);

CREATE TABLE frame (
    id INTEGER PRIMARY KEY,
    method_id INTEGER NOT NULL,
    line INTEGER,                  -- NULL if unknown
    is_native INTEGER NOT NULL
);

CREATE TABLE trace (
    serial INTEGER PRIMARY KEY,
    thread_serial INTEGER          -- NULL where the writer does not tell threads apart
);

CREATE TABLE trace_frame (
    trace_serial INTEGER NOT NULL,
    depth INTEGER NOT NULL,        -- 0 is the innermost frame
    frame_id INTEGER NOT NULL,
    PRIMARY KEY (trace_serial, depth)
) WITHOUT ROWID;

CREATE VIEW stack AS -- every trace's frames with their names
SELECT trace_serial, depth, full_name AS method, class_name,
       nullif(source_file, '') AS source_file, line,
       full_name || '(' || CASE WHEN is_native THEN 'Native Method'
                                WHEN source_file = '' THEN 'Unknown Source'
                                ELSE source_file || coalesce(':' || line, '') END || ')' AS text
FROM trace_frame JOIN frame ON frame.id = frame_id JOIN method ON method.id = method_id;

CREATE TABLE sample ( -- CPU samples, summed over the file
    trace_serial INTEGER PRIMARY KEY,
    samples INTEGER NOT NULL
);

CREATE TABLE site ( -- allocation sites, from the file's last table of them
    class_id INTEGER,
    class_name TEXT NOT NULL,
    trace_serial INTEGER NOT NULL,
    live_bytes INTEGER NOT NULL,
    live_objects INTEGER NOT NULL,
    allocated_bytes INTEGER NOT NULL,
    allocated_objects INTEGER NOT NULL
);

CREATE TABLE site_total ( -- one row if there are sites; it includes those that the writer left out
    live_bytes INTEGER NOT NULL,
    live_objects INTEGER NOT NULL,
    allocated_bytes INTEGER NOT NULL,
    allocated_objects INTEGER NOT NULL
);

CREATE TABLE sample_state ( -- wall-clock samples, by what the thread was doing
    trace_serial INTEGER NOT NULL,
    is_event_thread INTEGER NOT NULL,
    state TEXT NOT NULL,           -- running, blocked, waiting, sleeping, or native: waiting there
    samples INTEGER NOT NULL,
    PRIMARY KEY (trace_serial, is_event_thread, state)
) WITHOUT ROWID;

CREATE TABLE method_count ( -- samples from Dalvik's native profiler, which keeps no stacks
    method_id INTEGER NOT NULL,
    is_event_thread INTEGER NOT NULL,
    is_running INTEGER NOT NULL,
    is_leaf INTEGER NOT NULL,
    samples INTEGER NOT NULL
);

CREATE TABLE timing ( -- calls of a stack's innermost method from the rest of that stack
    trace_serial INTEGER PRIMARY KEY,
    calls INTEGER NOT NULL,
    self_ns INTEGER,               -- without its callees; NULL for cpu=old
    total_ns INTEGER               -- with them; only for cpu=old
);

CREATE TABLE monitor ( -- waits to enter a synchronized block
    trace_serial INTEGER NOT NULL,
    class_name TEXT NOT NULL,      -- of the object that was locked
    waits INTEGER NOT NULL,
    waited_ns INTEGER NOT NULL,
    PRIMARY KEY (trace_serial, class_name)
) WITHOUT ROWID;

CREATE TABLE property ( -- facts about a recording and its machine
    name TEXT PRIMARY KEY,
    value
) WITHOUT ROWID;

CREATE TABLE system_reading ( -- running totals, but for the two that say otherwise
    time_ms INTEGER PRIMARY KEY,   -- since 1970
    jvm_user_ns INTEGER NOT NULL,
    jvm_system_ns INTEGER NOT NULL,
    busy_ticks INTEGER NOT NULL,   -- of all the machine's CPUs
    ticks INTEGER NOT NULL,        -- busy or idle
    context_switches INTEGER NOT NULL,
    jvm_context_switches INTEGER NOT NULL,
    resident_bytes INTEGER NOT NULL, -- at that time
    gc_pauses INTEGER NOT NULL,
    gc_pause_ns INTEGER NOT NULL,
    longest_gc_pause_ns INTEGER NOT NULL -- since the reading before
);

CREATE TABLE cpu_reading ( -- running totals for each CPU
    time_ms INTEGER NOT NULL,
    cpu INTEGER NOT NULL,
    busy_ticks INTEGER NOT NULL,
    ticks INTEGER NOT NULL,
    PRIMARY KEY (time_ms, cpu)
) WITHOUT ROWID;

CREATE TABLE network_reading ( -- running totals for each network interface
    time_ms INTEGER NOT NULL,
    interface TEXT NOT NULL,
    bytes_in INTEGER NOT NULL,
    bytes_out INTEGER NOT NULL,
    PRIMARY KEY (time_ms, interface)
) WITHOUT ROWID;

CREATE TABLE process ( -- on the machine, when the recording began
    pid INTEGER PRIMARY KEY,
    executable TEXT NOT NULL
);

CREATE TABLE _android_heap ( -- the records from `file_offset` on belong to this heap
    file_offset INTEGER PRIMARY KEY,
    name TEXT
);

CREATE TABLE _chunk ( -- the input's bytes and the values of each object: see src/db/chunks.h
    key INTEGER PRIMARY KEY,
    data BLOB NOT NULL
);
