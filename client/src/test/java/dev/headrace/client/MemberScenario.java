package dev.headrace.client;

import static org.assertj.core.api.Assertions.assertThat;

import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.OptionalLong;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.atomic.AtomicBoolean;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.apache.kafka.clients.consumer.ConsumerRecords;
import org.apache.kafka.clients.consumer.MockConsumer;
import org.apache.kafka.common.TopicPartition;
import org.junit.jupiter.api.AfterEach;

/** A member on a fake clock, whose heartbeats the test sends one by one. A poll gets one record of each partition. */
abstract class MemberScenario {
    static final TopicPartition P0 = new TopicPartition("orders", 0);
    static final TopicPartition P1 = new TopicPartition("orders", 1);
    static final JoinOptions ORDERS = JoinOptions.topics("orders");

    final Settings settings = Settings.parse(
            Map.of("bootstrap.servers", "127.0.0.1:1", "group.id", "billing", "max.poll.interval.ms", 100_000));
    final FakeCoordinator broker = new FakeCoordinator(settings.memberId());
    final AtomicBoolean wakeup = new AtomicBoolean();
    Transcript heard = new Transcript();
    /** Runs once, when the consumer has taken records from its buffers and has not yet returned them. */
    Runnable duringFetch = () -> {};

    Member<String, String> member;

    private final ExecutorService pool = Executors.newFixedThreadPool(2);
    private final MockConsumer<String, String> consumer = new MockConsumer<>("none") {
        @Override
        public synchronized ConsumerRecords<String, String> poll(Duration timeout) {
            for (TopicPartition each : assignment()) {
                if (!paused().contains(each)) {
                    addRecord(new ConsumerRecord<>(each.topic(), each.partition(), position(each), "", ""));
                }
            }
            ConsumerRecords<String, String> records = super.poll(timeout);
            Runnable once = duringFetch;
            duringFetch = () -> {};
            once.run();
            return records;
        }
    };

    MemberScenario() {
        broker.setHolder(P0, null);
        broker.setHolder(P1, null);
    }

    @AfterEach
    void stopPool() {
        pool.shutdownNow();
    }

    void join(JoinOptions options) {
        member = new Member<>(settings, options, heard, consumer, new Member.World(broker, broker, pool, wakeup));
        member.heartbeats().join();
    }

    /** Joins, claims the first partition and reads its first record. */
    Claim startReading() {
        join(ORDERS);
        Claim claim = claim(P0);
        beat();
        assertThat(poll()).containsExactly("orders-0@0");
        assertThat(heard.take()).containsExactly("claimed orders-0 at 0");
        broker.calls.clear();
        return claim;
    }

    Claim claim(TopicPartition partition) {
        return member.claim(partition, OptionalLong.empty());
    }

    /** Returns how long the member wants to wait before its next call. */
    long beat() {
        return member.heartbeats().step();
    }

    /** The three calls after a session has ended: the refusal, the registration, and its first heartbeat. */
    void registerAgain() {
        beat();
        beat();
        beat();
    }

    List<String> poll() {
        List<String> read = new ArrayList<>();
        member.poll(0).forEach(record -> read.add(record.topic() + "-" + record.partition() + "@" + record.offset()));
        return read.stream().sorted().toList();
    }
}
