package dev.headrace.storage;

import dev.headrace.protocol.PartitionId;
import java.nio.file.Path;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.apache.kafka.common.Uuid;
import org.jspecify.annotations.Nullable;

/** The names of a store's files. All segments share a directory, so one sync covers any number of new logs. */
record Layout(Path directory) {
    static final String TAGS_SUFFIX = ".tags";

    private static final String SEGMENT_SUFFIX = ".log";
    private static final String INDEX_SUFFIX = ".index";
    private static final String ABORTS_SUFFIX = ".aborted";
    private static final Pattern NAME =
            Pattern.compile("([\\w-]{22})-(\\d{1,10})\\.(\\d{1,18})(\\.log|\\.index|\\.tags|\\.aborted)");

    /** What the name of a file among the segments says. A list of aborted transactions counts as an index. */
    record Name(PartitionId log, long segmentId, boolean isIndex) {}

    Path checkpoint() {
        return directory.resolve("checkpoint");
    }

    Path nextCheckpoint() {
        return directory.resolve("checkpoint.next");
    }

    Path journal() {
        return directory.resolve("journal");
    }

    Path segments() {
        return directory.resolve("segments");
    }

    Path segment(PartitionId log, long segmentId) {
        return file(log, segmentId, SEGMENT_SUFFIX);
    }

    Path index(PartitionId log, long segmentId) {
        return file(log, segmentId, INDEX_SUFFIX);
    }

    Path tags(PartitionId log, long segmentId) {
        return file(log, segmentId, TAGS_SUFFIX);
    }

    Path aborts(PartitionId log, long segmentId) {
        return file(log, segmentId, ABORTS_SUFFIX);
    }

    /** Whether a file can be named for it. */
    static boolean isSegmentId(long id) {
        return id >= 0 && id <= 999_999_999_999_999_999L;
    }

    /** Null for a file that is not the store's. */
    static @Nullable Name parse(String fileName) {
        Matcher name = NAME.matcher(fileName);
        if (!name.matches() || Long.parseLong(name.group(2)) > Integer.MAX_VALUE) {
            return null;
        }
        var log = new PartitionId(Uuid.fromString(name.group(1)), Integer.parseInt(name.group(2)));
        return new Name(log, Long.parseLong(name.group(3)), !name.group(4).equals(SEGMENT_SUFFIX));
    }

    private Path file(PartitionId log, long segmentId, String suffix) {
        String digits = Long.toString(segmentId);
        String padded = "0".repeat(Math.max(0, 12 - digits.length())) + digits;
        return segments().resolve(log.topicId() + "-" + log.index() + "." + padded + suffix);
    }
}
