package dev.headrace.server.browse;

import dev.headrace.server.calls.CallFormat;
import java.util.ArrayList;
import java.util.List;
import java.util.SortedMap;
import java.util.TreeMap;

/**
 * What one step of a search has found in some partitions, in order and within its limits. A record that does not fit is
 * put back for the next step, so none is passed over. One thread has it at a time.
 */
final class Findings {
    /** It always holds one record, however large. */
    static final int MAX_BYTES = 4 << 20;

    /** Where the next step begins in a partition, and whether it would find nothing there. */
    record Stop(int partition, long offset, boolean atEnd) {}

    /** What was found in some partitions, in order. */
    record Part(List<Copied> records, List<Stop> stops, long searched, long failed) {}

    private final Query query;
    private final SortedMap<Integer, Stop> stops = new TreeMap<>();
    private List<Copied> records = List.of();
    private long searched;
    private long failed;

    Findings(Query query) {
        this.query = query;
    }

    /** Takes what was found in further partitions. By time, but each partition keeps the order of its offsets. */
    void add(Part part) {
        List<Copied> more = part.records();
        part.stops().forEach(stop -> stops.put(stop.partition(), stop));
        searched += part.searched();
        failed += part.failed();
        if (more.isEmpty()) {
            return;
        }
        var merged = new ArrayList<Copied>();
        int own = 0;
        int other = 0;
        while (own < records.size() || other < more.size()) {
            boolean ownFirst =
                    other == more.size() || (own < records.size() && precedes(records.get(own), more.get(other)));
            merged.add(ownFirst ? records.get(own++) : more.get(other++));
        }
        int kept = 0;
        for (long bytes = 0; kept < Math.min(merged.size(), query.limit()); kept++) {
            bytes += merged.get(kept).sizeBytes();
            if (kept > 0 && bytes > MAX_BYTES) {
                break;
            }
        }
        // From the last, so that each partition ends up stopped before the first that it lost.
        for (int i = merged.size() - 1; i >= kept; i--) {
            Copied lost = merged.get(i);
            stops.put(lost.partition(), new Stop(lost.partition(), lost.offset() + (query.backward() ? 1 : 0), false));
        }
        records = List.copyOf(merged.subList(0, kept));
    }

    private boolean precedes(Copied one, Copied other) {
        int order = one.timestampMs() != other.timestampMs()
                ? Long.compare(one.timestampMs(), other.timestampMs())
                : Integer.compare(one.partition(), other.partition());
        return query.backward() ? order > 0 : order < 0;
    }

    int sizeBytes() {
        return records.stream().mapToInt(Copied::sizeBytes).sum();
    }

    byte[] encode() {
        return CallFormat.GENERAL
                .encoder()
                .list(records, (out, record) -> record.write(out))
                .list(
                        stops.values(),
                        (out, stop) ->
                                out.int32(stop.partition()).int64(stop.offset()).bool(stop.atEnd()))
                .int64(searched)
                .int64(failed)
                .finish();
    }

    /** Takes what another has encoded. */
    void addEncoded(byte[] encoded) {
        add(CallFormat.GENERAL.decode(
                encoded,
                in -> new Part(
                        in.list(Copied::read),
                        in.list(stop -> new Stop(stop.int32(), stop.int64(), stop.bool())),
                        in.int64(),
                        in.int64())));
    }

    RecordCalls.Found shown() {
        var next = new ArrayList<RecordCalls.Position>();
        var unavailable = new ArrayList<Integer>();
        for (RecordCalls.Position start : query.starts()) {
            Stop stop = stops.get(start.partition());
            if (stop != null) {
                next.add(new RecordCalls.Position(start.partition(), stop.offset()));
                continue;
            }
            unavailable.add(start.partition());
            if (query.timeMs() == Query.NO_TIME && start.offset() != Long.MAX_VALUE) {
                next.add(start);
            }
        }
        return new RecordCalls.Found(
                records.stream().map(Copied::shown).toList(),
                next,
                stops.values().stream().allMatch(Stop::atEnd),
                searched,
                failed,
                unavailable);
    }
}
