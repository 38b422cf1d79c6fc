#include "import/chunk_writer.h"

#include <pthread.h>
#include <string.h>

#include "base/big.h"
#include "store/frames.h"
#include "store/near_ids.h"

enum {
    BYTES_FOR_EACH_ID = 100, /* at most, in a chunk that is mostly small objects */
    BACKLOG_JOBS = 32,
    JOB_BYTES = INPUT_CHUNK_BYTES + NEAR_IDS_BYTES, /* more than a chunk of varints can take */
};

/* One chunk on its way. Jobs are reused. */
struct job {
    struct chunk_writer *writer;
    struct job *next_idle;
    uint64_t key;
    size_t size;
    uint8_t bytes[JOB_BYTES];
};

/* Apart from the jobs, so that there are only as many as threads, and they stay in the cache. */
struct packer {
    struct packer *next_idle;
    struct frame_codec codec;
    uint8_t packed[FRAME_BOUND(JOB_BYTES)];
};

struct column_writer {
    struct int_stream stream; /* first, so that it converts to the whole */
    struct chunk_writer *writer;
    enum column_id id;
    uint64_t chunks;
    struct job *job;             /* being filled, or NULL */
    uint64_t values, last_value; /* in that */
};

struct chunk_writer {
    struct pool *pool;
    struct stages *stages;
    struct task_group tasks;
    struct column_writer columns[COLUMN_LIMIT];

    pthread_mutex_t db_lock;
    sqlite3 *db;
    sqlite3_stmt *insert;

    pthread_mutex_t lock; /* for the rest */
    struct job *idle;
    struct packer *idle_packers;
    struct error error;
};

static void note_failure(struct chunk_writer *writer, const struct error *failure) {
    pthread_mutex_lock(&writer->lock);
    error_forward(&writer->error, failure);
    pthread_mutex_unlock(&writer->lock);
}

static struct packer *take_packer(struct chunk_writer *writer, struct error *err) {
    pthread_mutex_lock(&writer->lock);
    struct packer *packer = writer->idle_packers;
    if (packer)
        writer->idle_packers = packer->next_idle;
    pthread_mutex_unlock(&writer->lock);
    return packer ? packer : allocate(sizeof *packer, err);
}

static void release_packer(struct chunk_writer *writer, struct packer *packer) {
    pthread_mutex_lock(&writer->lock);
    packer->next_idle = writer->idle_packers;
    writer->idle_packers = packer;
    pthread_mutex_unlock(&writer->lock);
}

/* NULL once anything has failed. */
static struct job *take_job(struct chunk_writer *writer) {
    pthread_mutex_lock(&writer->lock);
    struct job *job = NULL;
    if (!error_is_set(&writer->error))
        job = writer->idle ? writer->idle : allocate(sizeof *job, &writer->error);
    if (job) {
        writer->idle = job->next_idle;
        job->writer = writer;
        job->size = 0;
    }
    pthread_mutex_unlock(&writer->lock);
    return job;
}

static void release_job(struct job *job) {
    struct chunk_writer *writer = job->writer;
    pthread_mutex_lock(&writer->lock);
    job->next_idle = writer->idle;
    writer->idle = job;
    pthread_mutex_unlock(&writer->lock);
}

static bool insert(struct chunk_writer *writer, uint64_t key, struct sql_value packed,
                   struct error *err) {
    pthread_mutex_lock(&writer->db_lock);
    struct stint stint = stint_begin(writer->stages);
    bool ok = SQL_RUN(writer->insert, err, sql_int(key), packed);
    stint_end(writer->stages, stint, STINT_LOCKED);
    if (!ok) /* before the lock goes, or a failure that only follows from this one could win */
        note_failure(writer, err);
    pthread_mutex_unlock(&writer->db_lock);
    return ok;
}

static bool pack(struct packer *packer, struct job *job, struct error *err) {
    enum frame_effort effort = FRAME_QUICK;
    if (job->key < chunk_key(COLUMN_INPUT + 1, 0)) {
        if (near_ids_filter(job->bytes, job->size) < job->size / BYTES_FOR_EACH_ID)
            effort = FRAME_SMALL;
        job->size += NEAR_IDS_BYTES;
    }
    size_t size = frame_pack(&packer->codec, effort, job->bytes, job->size, packer->packed, err);
    return size && insert(job->writer, job->key, sql_blob(packer->packed, size), err);
}

static bool store_job(void *arg, struct error *err) {
    struct job *job = arg;
    struct packer *packer = take_packer(job->writer, err);
    bool ok = packer && pack(packer, job, err);
    if (packer)
        release_packer(job->writer, packer);
    if (!ok)
        note_failure(job->writer, err);
    release_job(job);
    return ok;
}

static void submit(struct column_writer *column) {
    if (column->job) {
        column->job->key = chunk_key(column->id, column->chunks++);
        pool_submit(column->writer->pool, &column->writer->tasks, store_job, column->job);
    }
    column->job = NULL;
    column->values = column->last_value = 0;
}

static void flush_column(struct int_stream *stream) {
    _Static_assert(CHUNK_VALUES % INT_STREAM_BATCH == 0, "a chunk is of whole batches");
    struct column_writer *column = (struct column_writer *)stream;
    if (stream->count && (column->job || (column->job = take_job(column->writer)))) {
        struct job *job = column->job;
        job->size += chunk_encode(column->id, stream->batch, stream->count, column->last_value,
                                  job->bytes + job->size);
        column->last_value = stream->batch[stream->count - 1];
        if ((column->values += stream->count) == CHUNK_VALUES)
            submit(column);
    }
    stream->count = 0;
}

static void restart_column(struct int_stream *stream) {
    struct column_writer *column = (struct column_writer *)stream;
    struct chunk_writer *writer = column->writer;
    struct error err = {0};
    submit(column);
    if (column->chunks && chunk_writer_wait(writer, &err)) {
        AUTO_STMT sqlite3_stmt *remove =
            sql_prepare(writer->db, "DELETE FROM _chunk WHERE key >= ? AND key < ?", &err);
        if (!SQL_RUN(remove, &err, sql_int(chunk_key(column->id, 0)),
                     sql_int(chunk_key(column->id, column->chunks))))
            note_failure(writer, &err);
    }
    column->chunks = stream->count = 0;
}

struct chunk_writer *chunk_writer_new(sqlite3 *db, struct pool *pool, struct stages *stages,
                                      struct error *err) {
    struct chunk_writer *writer = allocate(sizeof *writer, err);
    if (!writer)
        return NULL;
    writer->pool = pool;
    writer->stages = stages;
    /* Fresh pages can stall the reader for milliseconds; a backlog keeps the others busy. */
    writer->tasks.more_queued = big_room() > (size_t)1 << 30 ? BACKLOG_JOBS : 0;
    writer->tasks.is_patient = true;
    writer->db = db;
    pthread_mutex_init(&writer->db_lock, NULL);
    pthread_mutex_init(&writer->lock, NULL);
    for (enum column_id id = 0; id < COLUMN_LIMIT; id++) {
        struct column_writer *column = &writer->columns[id];
        column->stream.flush = flush_column;
        column->stream.restart = restart_column;
        column->writer = writer;
        column->id = id;
    }
    writer->insert = sql_prepare(db, "INSERT INTO _chunk VALUES (?, ?)", err);
    if (writer->insert)
        return writer;
    chunk_writer_free(writer);
    return NULL;
}

void chunk_writer_free(struct chunk_writer *writer) {
    if (!writer)
        return;
    chunk_writer_wait(writer, &(struct error){0});
    for (size_t i = 0; i < COLUMN_LIMIT; i++)
        free(writer->columns[i].job);
    for (struct job *job; (job = writer->idle); free(job))
        writer->idle = job->next_idle;
    for (struct packer *packer; (packer = writer->idle_packers); free(packer)) {
        writer->idle_packers = packer->next_idle;
        frame_codec_free(&packer->codec);
    }
    sqlite3_finalize(writer->insert);
    pthread_mutex_destroy(&writer->db_lock);
    pthread_mutex_destroy(&writer->lock);
    free(writer);
}

bool chunk_writer_input(void *context, const uint8_t *bytes, size_t count, struct error *err) {
    struct chunk_writer *writer = context;
    struct column_writer *column = &writer->columns[COLUMN_INPUT];
    while (count) {
        struct job *job = column->job = column->job ? column->job : take_job(writer);
        if (!job)
            return chunk_writer_wait(writer, err);
        size_t part = min_u64(count, INPUT_CHUNK_BYTES - job->size);
        memcpy(job->bytes + job->size, bytes, part);
        job->size += part;
        bytes += part;
        count -= part;
        if (job->size == INPUT_CHUNK_BYTES)
            submit(column);
    }
    return true;
}

struct int_stream *chunk_writer_stream(struct chunk_writer *writer, enum column_id column) {
    return &writer->columns[column].stream;
}

void chunk_writer_close(struct chunk_writer *writer, enum column_id column) {
    flush_column(&writer->columns[column].stream);
    submit(&writer->columns[column]);
}

bool chunk_writer_wait(struct chunk_writer *writer, struct error *err) {
    pool_wait(writer->pool, &writer->tasks, &(struct error){0}); /* `error` has the first failure */
    pthread_mutex_lock(&writer->lock);
    bool ok = error_forward(err, &writer->error);
    pthread_mutex_unlock(&writer->lock);
    return ok;
}
