-- The tables of a database. SQLite keeps the comments, so `.schema` in its shell shows them.
-- Ids are the file's own; a negative one was made up for something that has none. Names that start
-- with an underscore are private, and may change with the database's version.

CREATE TABLE source ( -- one row: the file that was imported
    file TEXT NOT NULL,            -- as it was named; '-' for stdin
    member TEXT,                   -- the dump's name inside an archive
    other_member TEXT,             -- a second dump in that archive, which was passed over
    format TEXT NOT NULL,          -- binary, text, cpu=old, or dalvik for its native profiler
    version TEXT,                  -- '1.0.2'
    id_size INTEGER,               -- 4 or 8 bytes; NULL for text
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

CREATE TABLE label ( -- what the user said of the file, with --label KEY=VALUE
    key TEXT PRIMARY KEY,          -- such as host
    value TEXT NOT NULL            -- any text
);

CREATE TABLE finding ( -- what is wrong with the file, or worth knowing: a row for each kind
    code TEXT NOT NULL,            -- stable, for scripts
    severity TEXT NOT NULL,        -- note, warning or error
    offset INTEGER,                -- of the first case, in the uncompressed file
    line INTEGER,                  -- instead, in a text file
    count INTEGER NOT NULL,        -- cases
    bytes INTEGER,                 -- that were skipped, for bytes-lost and trailing-bytes
    message TEXT NOT NULL          -- what it is, and what it means for the results
);

CREATE TABLE heap ( -- one row for the snapshot that was analysed, if there is one
    snapshot INTEGER NOT NULL,     -- counted from 1
    objects INTEGER NOT NULL,      -- class objects too
    bytes INTEGER NOT NULL,        -- their shallow sizes
    record_bytes INTEGER NOT NULL, -- what their records take in the file
    reference_count INTEGER,       -- in all objects
    dangling_references INTEGER,   -- those that name no object
    filler_objects INTEGER,        -- int[] that nothing refers to: probably the collector's filler
    filler_bytes INTEGER,          -- their size
    layout TEXT NOT NULL,          -- of objects in the JVM: compressed, compact and so on
    layout_basis TEXT NOT NULL,    -- constants, addresses, dialect, assumed or option
    header_bytes INTEGER,          -- these four are NULL for a text file, which states its sizes
    reference_bytes INTEGER,       -- 4 or 8
    array_base_bytes INTEGER,      -- where the elements of a byte[] start
    alignment_bytes INTEGER,       -- of which every size is a multiple
    _nodes INTEGER,                -- see src/heap/model.h
    _id_count INTEGER,             -- distinct ids
    _dominator_rows INTEGER,       -- before all but the largest were left out
    _rules INTEGER,                -- the digest of the rules that problems, suspects and holders follow
    _missing_bytes INTEGER         -- of the heap in a damaged file, going by the dangling references
);

CREATE TABLE reachability ( -- the heap, by the weakest link on each object's best path
    name TEXT PRIMARY KEY,         -- strong, soft, weak, finalizer, phantom or unreachable
    objects INTEGER NOT NULL,      -- how many
    bytes INTEGER NOT NULL         -- their shallow sizes
);

CREATE TABLE class ( -- a class, with the totals of its objects
    id INTEGER PRIMARY KEY,        -- that of its class object
    name TEXT NOT NULL,            -- as in Java source; several loaders may define one name
    super_id INTEGER,              -- class.id
    loader_id INTEGER,             -- NULL for the boot loader
    objects INTEGER NOT NULL DEFAULT 0, -- reachable or not; class objects are java.lang.Class's
    bytes INTEGER NOT NULL DEFAULT 0, -- their shallow sizes
    reachable_objects INTEGER DEFAULT 0, -- those that are not garbage
    reachable_bytes INTEGER DEFAULT 0, -- their shallow sizes
    retained_bytes INTEGER DEFAULT 0, -- by its objects; one below another is counted once
    unloaded INTEGER NOT NULL DEFAULT 0, -- while the file was being written
    _index INTEGER                 -- stands for it in the chunks
);
CREATE INDEX class_by_name ON class (name);

CREATE TABLE field ( -- the fields that each class declares
    class_id INTEGER NOT NULL,     -- class.id
    is_static INTEGER NOT NULL,    -- 1 or 0
    position INTEGER NOT NULL,     -- in the file's order, from 0
    name TEXT,                     -- as in the source
    type TEXT NOT NULL,            -- object, boolean, char, float, double, byte, short, int or long
    value,                         -- of a static; an id for an object
    PRIMARY KEY (class_id, is_static, position)
) WITHOUT ROWID;

CREATE TABLE root ( -- the garbage collector's roots, as the file lists them
    object_id INTEGER,             -- object.id
    kind TEXT NOT NULL,            -- thread, java_frame, jni_global, sticky_class and so on
    thread_serial INTEGER,         -- thread.serial
    frame_depth INTEGER            -- in that thread's trace
);
CREATE INDEX root_by_object ON root (object_id);

CREATE TABLE dominator ( -- the largest rows of the dominator tree, grouped and folded
    rank INTEGER PRIMARY KEY,      -- by retained size, from 1; a parent ranks before its children
    parent_rank INTEGER,           -- NULL at the top
    position INTEGER NOT NULL,     -- in the order of an indented listing
    depth INTEGER NOT NULL,        -- 0 at the top
    id INTEGER NOT NULL,           -- the object, or the one that retains most in a group
    class_id INTEGER NOT NULL,     -- class.id
    field TEXT,                    -- through which the parent holds it
    objects INTEGER NOT NULL,      -- siblings of this class and field
    folded_objects INTEGER NOT NULL, -- the rest of the chains that they head
    bytes INTEGER NOT NULL,        -- shallow, of both
    retained_bytes INTEGER NOT NULL, -- by the siblings
    holder TEXT,                   -- the field that owns a large object which several paths lead to
    held_by TEXT                   -- the same as JSON
);

CREATE TABLE suspect ( -- a place where memory piles up; no two overlap. Stored by the import's rules
    id INTEGER NOT NULL,           -- the object, or the one that retains most in a group
    class TEXT NOT NULL,           -- its class; 'class NAME' for a class object
    objects INTEGER NOT NULL,      -- in the group, or 1
    items INTEGER,                 -- if it is a collection
    retained_bytes INTEGER NOT NULL, -- by them all
    holder TEXT,                   -- the nearest application field
    path TEXT,                     -- from a root, a line for each step
    contents TEXT,                 -- its largest classes, in words
    allocated_at TEXT,             -- the application's line that allocated most of it, if known
    trace_serial INTEGER,          -- a stack with that line
    held_by TEXT,                  -- the holder as JSON
    steps TEXT,                    -- the path as JSON
    content_classes TEXT,          -- the contents as JSON
    estimated_bytes INTEGER,       -- the part of retained_bytes that other paths lead to too
    _next TEXT                     -- the flags of the report to run next
);

CREATE TABLE problem ( -- what is wrong, as --problems tells it. Stored by the import's rules
    rank INTEGER PRIMARY KEY,      -- the likeliest cause is 1
    kind TEXT NOT NULL,            -- heap, off-heap, class-loaders, threads, backlog, deadlock or unexplained
    summary TEXT,                  -- what piles up, and how much
    holder TEXT,                   -- the field or frame to look at
    bytes INTEGER,                 -- in the heap, or for off-heap outside it
    id INTEGER,                    -- the structure, lock, loader or thread
    evidence TEXT,                 -- in sentences
    advice TEXT,                   -- what usually fixes it
    class TEXT,                    -- of that object
    items INTEGER,                 -- how many things pile up
    estimated_bytes INTEGER,       -- the part of bytes that is an estimate
    ran_out TEXT,                  -- heap, metaspace, direct or threads, if the dump shows it
    thread TEXT,                   -- the name of a thread that it is about
    trace_serial INTEGER,          -- that thread's stack
    held_by TEXT,                  -- the holder as JSON
    steps TEXT,                    -- the path as JSON
    content_classes TEXT,          -- its main classes as JSON
    _next TEXT                     -- the flags of the report to run next
);

CREATE TABLE thread ( -- a thread
    serial INTEGER PRIMARY KEY,    -- its number in the file
    name TEXT,                     -- NULL if the file does not tell
    group_name TEXT,               -- its ThreadGroup
    parent_group_name TEXT,        -- the group above that
    object_id INTEGER,             -- object.id of its Thread
    trace_serial INTEGER,          -- its stack in the snapshot, or else where it started
    daemon INTEGER,                -- 1 or 0
    ended INTEGER NOT NULL DEFAULT 0, -- 1 if it ended while the file was being written
    retained_bytes INTEGER,        -- by its Thread object, which holds its frames' locals
    state TEXT,                    -- as Thread.getState(), or from a text file's MONITOR DUMP
    java_id INTEGER,               -- Thread.getId(); this and the rest are from our agent
    is_virtual INTEGER,            -- 1 or 0
    started_ms INTEGER,            -- since 1970; NULL if it was before the recording
    ended_ms INTEGER               -- since 1970
);

CREATE TABLE thread_monitor ( -- from the last monitor dump, of our agent or in a text file
    thread_serial INTEGER NOT NULL, -- thread.serial
    monitor INTEGER NOT NULL,      -- a number that tells monitors apart
    class_name TEXT NOT NULL,      -- of the object that is locked
    relation TEXT NOT NULL         -- owns, enters (is blocked on it) or awaits (a notify)
);
CREATE INDEX thread_monitor_by_thread ON thread_monitor (thread_serial);

CREATE TABLE method ( -- a method that is in some stack
    id INTEGER PRIMARY KEY,        -- a number of our own
    full_name TEXT NOT NULL,       -- 'com.shop.Cart.total'; for a native frame, its symbol
    class_id INTEGER,              -- class.id
    class_name TEXT NOT NULL,      -- 'com.shop.Cart'; for a native frame, '<libz.so.1>'
    name TEXT NOT NULL,            -- 'total'
    signature TEXT NOT NULL,       -- '(I)J', or empty
    source_file TEXT NOT NULL,     -- or empty
    UNIQUE (full_name, signature, source_file, class_id)
);

CREATE TABLE frame ( -- a line in a method
    id INTEGER PRIMARY KEY,        -- the file's own
    method_id INTEGER NOT NULL,    -- method.id
    line INTEGER,                  -- NULL if unknown
    is_native INTEGER NOT NULL     -- 1 or 0
);

CREATE TABLE trace ( -- a stack
    serial INTEGER PRIMARY KEY,    -- its number in the file, or see activity.native_trace_serial
    thread_serial INTEGER          -- NULL where the writer does not tell threads apart
);

CREATE TABLE trace_frame ( -- a frame's place in a stack
    trace_serial INTEGER NOT NULL, -- trace.serial
    depth INTEGER NOT NULL,        -- 0 is the innermost frame
    frame_id INTEGER NOT NULL,     -- frame.id
    PRIMARY KEY (trace_serial, depth)
) WITHOUT ROWID;

CREATE VIEW stack ( -- every trace's frames with their names
    trace_serial,                  -- trace.serial
    depth,                         -- 0 is the innermost frame
    method,                        -- 'com.shop.Cart.total'
    class_name,                    -- that has the method
    source_file,                   -- NULL if unknown
    line,                          -- NULL if unknown
    text                           -- 'com.shop.Cart.total(Cart.java:42)'
) AS
SELECT trace_serial, depth, full_name AS method, class_name,
       nullif(source_file, '') AS source_file, line,
       full_name || CASE WHEN full_name = class_name THEN ''
                         WHEN is_native THEN '(Native Method)'
                         WHEN source_file = '' THEN '(Unknown Source)'
                         ELSE '(' || source_file || coalesce(':' || line, '') || ')' END AS text
FROM trace_frame JOIN frame ON frame.id = frame_id JOIN method ON method.id = method_id;

CREATE TABLE sample ( -- samples by CPU time or by the clock, summed over the file
    trace_serial INTEGER PRIMARY KEY, -- trace.serial
    samples INTEGER NOT NULL       -- how many
);

CREATE VIEW sample_stack ( -- every frame of every sampled stack
    trace_serial,                  -- trace.serial
    samples,                       -- how many
    thread,                        -- its name, if the stacks tell threads apart
    depth,                         -- 0 is the innermost frame
    method,                        -- 'com.shop.Cart.total'
    line,                          -- NULL if unknown
    text                           -- 'com.shop.Cart.total(Cart.java:42)'
) AS
SELECT sample.trace_serial, samples, thread.name, depth, method, line, text
FROM sample JOIN stack USING (trace_serial) JOIN trace ON trace.serial = sample.trace_serial
    LEFT JOIN thread ON thread.serial = thread_serial;

CREATE VIEW method_samples ( -- samples for each method
    method,                        -- 'com.shop.Cart.total'
    self,                          -- as the innermost frame
    total                          -- anywhere on the stack, once for each stack
) AS
SELECT method, sum(samples * is_leaf), sum(samples)
FROM (SELECT method, samples, min(depth) = 0 AS is_leaf
      FROM sample JOIN stack USING (trace_serial) GROUP BY trace_serial, method)
GROUP BY method;

CREATE TABLE site ( -- allocation sites, from the file's last table of them
    class_id INTEGER,              -- class.id
    class_name TEXT NOT NULL,      -- of what was allocated
    trace_serial INTEGER NOT NULL, -- trace.serial
    live_bytes INTEGER NOT NULL,   -- still in the heap
    live_objects INTEGER NOT NULL, -- still in the heap
    allocated_bytes INTEGER NOT NULL, -- since the recording began
    allocated_objects INTEGER NOT NULL -- since the recording began
);

CREATE VIEW site_stack ( -- every frame of every allocation site
    class_name,                    -- of what was allocated
    trace_serial,                  -- trace.serial
    live_bytes,                    -- still in the heap
    allocated_bytes,               -- since the recording began
    depth,                         -- 0 is the innermost frame
    method,                        -- 'com.shop.Cart.total'
    line,                          -- NULL if unknown
    text                           -- 'com.shop.Cart.total(Cart.java:42)'
) AS
SELECT site.class_name, trace_serial, live_bytes, allocated_bytes, depth, method, line, text
FROM site JOIN stack USING (trace_serial);

CREATE TABLE site_total ( -- one row if there are sites; it includes those that the writer left out
    live_bytes INTEGER NOT NULL,   -- still in the heap
    live_objects INTEGER NOT NULL, -- still in the heap
    allocated_bytes INTEGER NOT NULL, -- since the recording began
    allocated_objects INTEGER NOT NULL -- since the recording began
);

CREATE TABLE sample_state ( -- wall-clock samples, by what the thread was doing
    trace_serial INTEGER NOT NULL, -- trace.serial
    is_event_thread INTEGER NOT NULL, -- 1 or 0
    state TEXT NOT NULL,           -- running, blocked, waiting, sleeping, or native: waiting there
    samples INTEGER NOT NULL,      -- how many
    PRIMARY KEY (trace_serial, is_event_thread, state)
) WITHOUT ROWID;

CREATE TABLE method_count ( -- samples from Dalvik's native profiler, which keeps no stacks
    method_id INTEGER NOT NULL,    -- method.id
    is_event_thread INTEGER NOT NULL, -- 1 or 0
    is_running INTEGER NOT NULL,   -- 1, or 0 if suspended
    is_leaf INTEGER NOT NULL,      -- 1, or 0 as a caller
    samples INTEGER NOT NULL       -- how many
);

CREATE TABLE timing ( -- calls of a stack's innermost method from the rest of that stack
    trace_serial INTEGER PRIMARY KEY, -- trace.serial
    calls INTEGER NOT NULL,        -- how many
    self_ns INTEGER,               -- without its callees; NULL for cpu=old
    total_ns INTEGER               -- with them, or NULL. If self_ns is set too, calls within a call of the same method add nothing
);

CREATE TABLE monitor ( -- waits for synchronized, or for a lock of java.util.concurrent
    trace_serial INTEGER NOT NULL, -- trace.serial
    class_name TEXT NOT NULL,      -- of the object that was locked
    waits INTEGER NOT NULL,        -- how many
    waited_ns INTEGER NOT NULL,    -- their sum
    PRIMARY KEY (trace_serial, class_name)
) WITHOUT ROWID;

CREATE TABLE recording ( -- one row if the file says when things happened, as our agent's do
    started_ms INTEGER NOT NULL,   -- since 1970; the other times here and in `moment` count from this
    step_ms INTEGER NOT NULL,      -- the length of a moment: 10, or more in a large recording
    from_ms INTEGER NOT NULL,      -- 0, unless the file is an export of a range
    until_ms INTEGER NOT NULL      -- the last that the file tells of
);

CREATE TABLE activity ( -- something that was counted over time
    id INTEGER PRIMARY KEY,        -- a number of our own
    kind TEXT NOT NULL,            -- sample, state, allocation, live (by when it was allocated), wait or pause (of the collector)
    trace_serial INTEGER,          -- trace.serial; NULL for a pause
    class_name TEXT,               -- of what was allocated or locked
    state TEXT,                    -- as in sample_state
    is_event_thread INTEGER,       -- as in sample_state
    native_trace_serial INTEGER,   -- of a sample: the trace with its native frames, or trace_serial if it has none
    frame_kinds TEXT,              -- a letter for each frame of that trace, which sample_frame spells out; or NULL
    count INTEGER NOT NULL,        -- samples, objects, waits or pauses, in all its moments
    amount INTEGER NOT NULL        -- bytes or nanoseconds, in all its moments; 0 for samples and states
);
CREATE INDEX activity_by_trace ON activity (trace_serial);

CREATE TABLE moment ( -- an activity in one step of time
    time_ms INTEGER NOT NULL,      -- of the step's start, from the recording's
    activity_id INTEGER NOT NULL,  -- activity.id
    count INTEGER NOT NULL,        -- a wait or pause counts in the step where it began
    amount INTEGER NOT NULL,       -- and gives each step its part of the time
    PRIMARY KEY (time_ms, activity_id)
) WITHOUT ROWID;

CREATE VIEW sample_frame ( -- every frame of our agent's samples, native ones too, with how it was running
    activity_id,                   -- activity.id
    samples,                       -- how many
    depth,                         -- 0 is the innermost frame
    method,                        -- 'com.shop.Cart.total', or a native frame's symbol
    kind,                          -- interpreted, compiled, inlined, native or unknown
    is_java,                       -- 0 for a frame that only --native shows
    text                           -- 'com.shop.Cart.total(Cart.java:42)', 'inflate(libz.so.1)'
) AS
SELECT id, count, depth, method,
       CASE substr(frame_kinds, depth + 1, 1) WHEN 'i' THEN 'interpreted' WHEN 'c' THEN 'compiled'
           WHEN 'l' THEN 'inlined' WHEN 'n' THEN 'native' WHEN 'x' THEN 'native' ELSE 'unknown' END,
       substr(frame_kinds, depth + 1, 1) IS NOT 'x', text
FROM activity JOIN stack ON stack.trace_serial = native_trace_serial;

CREATE TABLE property ( -- facts about a recording and its machine
    name TEXT PRIMARY KEY,         -- cpu, interval_ns, jvm_version, cores and so on
    value                          -- a number or text
) WITHOUT ROWID;

CREATE TABLE system_reading ( -- running totals, but for the two that say otherwise
    time_ms INTEGER PRIMARY KEY,   -- since 1970
    jvm_user_ns INTEGER NOT NULL,  -- the JVM's CPU time in its own code
    jvm_system_ns INTEGER NOT NULL, -- and in the kernel
    busy_ticks INTEGER,            -- of all the machine's CPUs; NULL for what the system does not tell
    ticks INTEGER,                 -- busy or idle
    context_switches INTEGER,      -- on the machine
    jvm_context_switches INTEGER NOT NULL, -- of the JVM's threads
    resident_bytes INTEGER,        -- at that time
    gc_pauses INTEGER NOT NULL,    -- how many
    gc_pause_ns INTEGER NOT NULL,  -- their sum
    longest_gc_pause_ns INTEGER NOT NULL -- since the reading before
);

CREATE TABLE cpu_reading ( -- running totals for each CPU
    time_ms INTEGER NOT NULL,      -- system_reading.time_ms
    cpu INTEGER NOT NULL,          -- from 0
    busy_ticks INTEGER NOT NULL,   -- of the kernel's clock
    ticks INTEGER NOT NULL,        -- busy or idle
    PRIMARY KEY (time_ms, cpu)
) WITHOUT ROWID;

CREATE TABLE network_reading ( -- running totals for each network interface
    time_ms INTEGER NOT NULL,      -- system_reading.time_ms
    interface TEXT NOT NULL,       -- 'eth0'
    bytes_in INTEGER NOT NULL,     -- received
    bytes_out INTEGER NOT NULL,    -- sent
    PRIMARY KEY (time_ms, interface)
) WITHOUT ROWID;

CREATE TABLE process ( -- on the machine, when the recording began
    pid INTEGER PRIMARY KEY,       -- as the JVM saw it
    executable TEXT NOT NULL       -- its path, or only its name for another user's
);

CREATE TABLE _android_heap ( -- the records from `file_offset` on belong to this heap
    file_offset INTEGER PRIMARY KEY,
    name TEXT
);

CREATE TABLE _referent ( -- the classes whose instances hold one reference less than strongly
    class_id INTEGER PRIMARY KEY,
    slot INTEGER NOT NULL,
    strength INTEGER NOT NULL
);

CREATE TABLE _implied_edge ( -- the edges that are no references, by node; 0 holds the roots
    holder INTEGER NOT NULL,
    node INTEGER NOT NULL,
    PRIMARY KEY (holder, node)
) WITHOUT ROWID;

CREATE TABLE _restored ( -- the objects whose holder the JVM does not write: see src/heap/restore.h
    object_id INTEGER PRIMARY KEY,
    kind TEXT NOT NULL,
    bytes INTEGER NOT NULL
);

CREATE TABLE _chunk ( -- the input's bytes and the values of each object: see src/store/chunks.h
    key INTEGER PRIMARY KEY,
    data BLOB NOT NULL
);
