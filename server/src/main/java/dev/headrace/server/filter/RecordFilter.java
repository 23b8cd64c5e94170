package dev.headrace.server.filter;

import dev.headrace.protocol.records.RecordCursor;
import dev.headrace.storage.TagQuery;
import org.jspecify.annotations.Nullable;

/** A view's filter, ready to run. Its verdict depends on nothing but the record. Threads share it. */
interface RecordFilter {
    enum Verdict {
        MATCH,
        MISMATCH,
        /** The filter has no answer for the record, which therefore does not match. */
        FAILURE,
        /** A failure because the answer would have cost too much. */
        TOO_COSTLY
    }

    /** Judges the cursor's record, and may use up its headers. */
    Verdict test(RecordCursor record, int partition, Budget budget);

    /** What to ask the tag index for, if every match has one of a set of tags. */
    default @Nullable TagQuery tags() {
        return null;
    }
}
