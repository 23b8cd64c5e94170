package dev.headrace.server.filter;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.headrace.cluster.ViewFilter;
import dev.headrace.protocol.records.RecordCursor;
import dev.headrace.storage.TagQuery;
import java.util.Arrays;

/** Matches records by the exact bytes of a header. The index knows only hashes, so all that it finds comes here too. */
final class TagFilter implements RecordFilter {
    private final byte[] header;
    private final byte[][] tags;
    private final TagQuery query;

    TagFilter(ViewFilter.Tags filter) {
        this.header = filter.header().getBytes(UTF_8);
        this.tags = filter.tags().stream().map(tag -> tag.getBytes(UTF_8)).toArray(byte[][]::new);
        this.query = new TagQuery(filter.header(), filter.tags());
    }

    @Override
    public Verdict test(RecordCursor record, int partition, Budget budget) {
        while (record.nextHeader()) {
            if (record.headerIs(header)
                    && isWanted(record.bytes(), record.headerValueAt(), record.headerValueLength())) {
                return Verdict.MATCH;
            }
        }
        return Verdict.MISMATCH;
    }

    private boolean isWanted(byte[] bytes, int at, int length) {
        for (byte[] tag : tags) {
            if (tag.length == length && Arrays.equals(bytes, at, at + length, tag, 0, length)) {
                return true;
            }
        }
        return false;
    }

    @Override
    public TagQuery tags() {
        return query;
    }
}
