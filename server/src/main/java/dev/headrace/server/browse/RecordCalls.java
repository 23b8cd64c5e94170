package dev.headrace.server.browse;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.headrace.server.http.Problem;
import dev.headrace.server.http.Word;
import java.util.Base64;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** The bodies and replies of the calls about records, as JSON has them. */
public final class RecordCalls {
    static final int DEFAULT_LIMIT = 50;
    static final int MAX_LIMIT = 1000;
    static final int DEFAULT_FIELD_BYTES = 16 << 10;
    static final int MAX_FIELD_BYTES = 1 << 20;

    /** At worst, the work for each byte of a record grows with it. */
    static final int MAX_CONTAINS_CHARS = 256;

    /** Where a search begins in each partition. */
    public enum Start implements Word {
        EARLIEST,
        LATEST,
        OFFSET,
        TIME,
        POSITIONS
    }

    /** The place just before the record at an offset. */
    public record Position(int partition, long offset) {}

    /**
     * One step of a search.
     *
     * @param positions the {@code next} of the step before
     * @param partition the only one to search
     * @param backward towards older records
     * @param where a CEL expression, as for a view
     * @param contains a text that the key, the value or a header's value must have, in UTF-8
     * @param maxFieldBytes a longer key or value is cut, and so are the headers together
     * @param uncommitted also the records of open and aborted transactions
     */
    public record Search(
            Start from,
            @Nullable Long offset,
            @Nullable Long timeMs,
            @Nullable List<Position> positions,
            @Nullable Integer partition,
            boolean backward,
            @Nullable String where,
            @Nullable String contains,
            @Nullable Integer limit,
            @Nullable Integer maxFieldBytes,
            boolean uncommitted) {
        public Search {
            checkGoesWith("offset", offset, from, Start.OFFSET);
            checkGoesWith("timeMs", timeMs, from, Start.TIME);
            checkGoesWith("positions", positions, from, Start.POSITIONS);
            require(offset == null || offset >= 0, "offset", "must not be negative");
            require(timeMs == null || timeMs >= 0, "timeMs", "must not be negative");
            require(
                    contains == null || contains.length() <= MAX_CONTAINS_CHARS,
                    "contains",
                    "takes up to " + MAX_CONTAINS_CHARS + " characters");
            require(limit == null || (limit >= 1 && limit <= MAX_LIMIT), "limit", "takes 1 to " + MAX_LIMIT);
            require(
                    maxFieldBytes == null || (maxFieldBytes >= 1 && maxFieldBytes <= MAX_FIELD_BYTES),
                    "maxFieldBytes",
                    "takes 1 to " + MAX_FIELD_BYTES);
        }

        private static void checkGoesWith(String field, @Nullable Object value, Start from, Start start) {
            require(
                    (value != null) == (from == start),
                    field,
                    "must be given if 'from' is '" + start.word() + "', and only then");
        }
    }

    /**
     * A key or a value. It comes as text if it is UTF-8 without control characters but for tabs and line ends.
     *
     * @param sizeBytes of the whole, also if it is cut
     */
    public record Shown(@Nullable String text, @Nullable String base64, int sizeBytes, boolean cut) {}

    /** A header of a record that was found. */
    public record ShownHeader(String name, @Nullable Shown value) {}

    /** A record that was found. It has {@code headerCount} headers, which may be more than are shown. */
    public record Match(
            int partition,
            long offset,
            long timestampMs,
            @Nullable Shown key,
            @Nullable Shown value,
            List<ShownHeader> headers,
            int headerCount) {}

    /**
     * What a step has found.
     *
     * @param next where the next step begins. It lacks a partition for which not even the start could be found
     * @param finished no partition that answered has anything further in this direction, just now
     * @param searched how many records were looked at
     * @param failed for how many of those the expression had no answer
     * @param unavailable the partitions whose leader did not answer
     */
    public record Found(
            List<Match> records,
            List<Position> next,
            boolean finished,
            long searched,
            long failed,
            List<Integer> unavailable) {}

    /** A key or a value to write, in one of the two forms. */
    public record Given(@Nullable String text, @Nullable String base64) {
        byte[] bytes(String field) {
            require((text == null) != (base64 == null), field, "must have either 'text' or 'base64'");
            if (text != null) {
                require(UTF_8.newEncoder().canEncode(text), field, "has half of a surrogate pair. Send it as 'base64'");
                return text.getBytes(UTF_8);
            }
            try {
                return Base64.getDecoder().decode(base64);
            } catch (IllegalArgumentException malformed) {
                throw wrong(field, "is not valid Base64");
            }
        }
    }

    /** A header to write. */
    public record GivenHeader(String name, @Nullable Given value) {}

    /** One record. Without a partition, its key chooses one as in Kafka's Java producer, or else chance does. */
    public record Write(
            @Nullable Integer partition,
            @Nullable Given key,
            @Nullable Given value,
            @Nullable List<GivenHeader> headers) {}

    /** Where the record is, now that every in-sync replica has it. */
    public record Written(int partition, long offset, long timestampMs) {}

    private RecordCalls() {}

    private static void require(boolean met, String field, String otherwise) {
        if (!met) {
            throw wrong(field, otherwise);
        }
    }

    private static Problem wrong(String field, String what) {
        return Problem.badRequest("The field '" + field + "' " + what + ".").with("field", field);
    }
}
