package dev.headrace.cli.group;

import dev.headrace.cli.group.RecordAges.Range;
import dev.headrace.cli.remote.Connection;
import dev.headrace.server.views.ViewCalls.Described;
import dev.headrace.server.views.ViewCalls.Listing;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.apache.kafka.clients.consumer.Consumer;
import org.apache.kafka.clients.consumer.ConsumerConfig;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.apache.kafka.clients.consumer.ConsumerRecords;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.errors.TopicAuthorizationException;
import org.jspecify.annotations.Nullable;

/**
 * Takes off what a group has not read of a view the tail that matches nothing. Most clients commit only past a record, so
 * otherwise a group that has read everything would seem to fall further and further behind.
 */
final class ViewTails implements AutoCloseable {
    private static final Duration POLL = Duration.ofMillis(100);
    private static final int FIRST_WINDOW = 64;
    private static final int WINDOW_GROWTH = 8;

    private final Connection connection;
    private @Nullable List<Described> views;
    private @Nullable Consumer<byte[], byte[]> consumer;

    /** Reads ever longer windows, backwards from the end, until one has a record. */
    private static final class Search {
        private final long startOffset;
        private long windowStart;
        private long windowEnd;
        private long lastMatch = -1;

        Search(Range unread) {
            startOffset = unread.startOffset();
            windowEnd = unread.endOffset();
            windowStart = Math.max(startOffset, windowEnd - FIRST_WINDOW);
        }

        boolean isOver() {
            return lastMatch >= 0 || windowStart == startOffset;
        }

        void widen() {
            long length = (windowEnd - windowStart) * WINDOW_GROWTH;
            windowEnd = windowStart;
            windowStart = Math.max(startOffset, windowEnd - length);
        }

        Range result() {
            return new Range(startOffset, Math.max(startOffset, lastMatch + 1));
        }
    }

    ViewTails(Connection connection) {
        this.connection = connection;
    }

    /** The view through which the group reads a partition, or null. A claimed group with tags commits in the source. */
    @Nullable
    TopicPartition viewOf(String group, TopicPartition partition) {
        if (views == null) {
            views = connection.api().get("/views", Listing.class).value().views();
        }
        for (Described view : views) {
            if (view.name().equals(partition.topic())
                    || (group.equals(view.group()) && view.source().equals(partition.topic()))) {
                return new TopicPartition(view.name(), partition.partition());
            }
        }
        return null;
    }

    /** Ends each range of a view after its last record. Leaves out a partition that did not answer. */
    Map<TopicPartition, Range> trim(Map<TopicPartition, Range> unread) {
        var trimmed = new HashMap<TopicPartition, Range>();
        var searches = new HashMap<TopicPartition, Search>();
        unread.forEach((partition, range) -> {
            if (range.startOffset() < range.endOffset()) {
                searches.put(partition, new Search(range));
            } else {
                trimmed.put(partition, range);
            }
        });
        if (!searches.isEmpty()) {
            run(searches, trimmed);
        }
        return trimmed;
    }

    private void run(Map<TopicPartition, Search> searches, Map<TopicPartition, Range> trimmed) {
        if (consumer == null) {
            // A fetch that finds no match is answered only when its wait ends.
            consumer = connection.newConsumer(Map.of(ConsumerConfig.FETCH_MAX_WAIT_MS_CONFIG, 10));
        }
        Consumer<byte[], byte[]> reader = consumer;
        reader.assign(new ArrayList<>(searches.keySet()));
        reader.resume(searches.keySet());
        searches.forEach((partition, search) -> reader.seek(partition, search.windowStart));

        long startNanos = System.nanoTime();
        while (!searches.isEmpty()
                && System.nanoTime() - startNanos < connection.timeout().toNanos()) {
            ConsumerRecords<byte[], byte[]> records;
            try {
                records = reader.poll(POLL);
            } catch (TopicAuthorizationException e) {
                List<TopicPartition> closed = searches.keySet().stream()
                        .filter(partition -> e.unauthorizedTopics().contains(partition.topic()))
                        .toList();
                closed.forEach(searches::remove);
                reader.pause(closed);
                continue;
            }
            for (TopicPartition partition : List.copyOf(searches.keySet())) {
                Search search = searches.get(partition);
                if (search != null && advance(search, partition, records.records(partition), reader)) {
                    trimmed.put(partition, search.result());
                    searches.remove(partition);
                    reader.pause(List.of(partition));
                }
            }
        }
    }

    /** Returns whether the search is over. */
    private static boolean advance(
            Search search,
            TopicPartition partition,
            List<ConsumerRecord<byte[], byte[]>> read,
            Consumer<byte[], byte[]> reader) {
        for (ConsumerRecord<byte[], byte[]> record : read) {
            if (record.offset() < search.windowEnd) {
                search.lastMatch = record.offset();
            }
        }
        if (reader.position(partition) < search.windowEnd) {
            return false;
        }
        if (search.isOver()) {
            return true;
        }
        search.widen();
        reader.seek(partition, search.windowStart);
        return false;
    }

    @Override
    public void close() {
        if (consumer != null) {
            consumer.close();
        }
    }
}
