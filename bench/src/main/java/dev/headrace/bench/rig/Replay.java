package dev.headrace.bench.rig;

import dev.headrace.systemtests.harness.Broker;
import dev.headrace.systemtests.harness.WireClient;
import java.nio.ByteBuffer;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.apache.kafka.common.TopicPartitionInfo;
import org.apache.kafka.common.compress.Compression;
import org.apache.kafka.common.message.ProduceRequestData;
import org.apache.kafka.common.message.ProduceResponseData;
import org.apache.kafka.common.protocol.ApiKeys;
import org.apache.kafka.common.record.TimestampType;
import org.apache.kafka.common.record.internal.MemoryRecords;

/**
 * A light client and its topic. It sends Produce requests that were encoded beforehand, over and over, so that the
 * broker is the limit. Each partition has a connection of its own, since Kafka serves one request at a time on each.
 */
public final class Replay implements AutoCloseable {
    /** The last version that names its topic. */
    private static final short PRODUCE_VERSION = 12;

    private static final int BATCH_RECORDS = 250;
    private static final int IN_FLIGHT = 5;
    /** More than are in flight, so that requests that change places are noticed. */
    private static final int DISTINCT_REQUESTS = 7;

    private final Subject subject;
    private final Topic topic;
    private final Payloads payloads = new Payloads();
    private final List<Lane> lanes = new ArrayList<>();
    private double clientCpuSecondsPerGb;

    public Replay(Subject subject, Map<String, String> topicSettings) {
        this.subject = subject;
        topic = subject.createTopic(topicSettings);
        for (TopicPartitionInfo partition : topic.describe().partitions()) {
            lanes.add(new Lane(partition.partition(), subject.cluster().processOf(partition.leader())));
        }
    }

    /** Sends until either limit is reached, once. Timed from the first request to the last reply. */
    public Transfer run(Duration time, long maxBytes) {
        var client = new Usage(ProcessHandle.current().pid());
        long maxRequests = Math.max(1, maxBytes / lanes.size() / BATCH_RECORDS / Payloads.SIZE_BYTES);
        double cpuBefore = client.cpuSeconds();
        long startNanos = System.nanoTime();
        CompletableFuture.allOf(lanes.stream()
                        .map(lane -> CompletableFuture.runAsync(
                                () -> lane.replay(startNanos + time.toNanos(), maxRequests),
                                task -> new Thread(task, "replay").start()))
                        .toArray(CompletableFuture[]::new))
                .join();
        var sent = new Transfer((long) recordCount() * Payloads.SIZE_BYTES, System.nanoTime() - startNanos);
        clientCpuSecondsPerGb = (client.cpuSeconds() - cpuBefore) / sent.gigabytes();
        return sent;
    }

    /** What {@link #run} cost this process. */
    public double clientCpuSecondsPerGb() {
        return clientCpuSecondsPerGb;
    }

    /** Checks that each partition has exactly what was sent to it, in that order. */
    public void readBack() {
        topic.requireStored(recordCount());
        topic.readAll(record -> lanes.get(record.partition()).checkNext(record));
    }

    private int recordCount() {
        return lanes.stream().mapToInt(lane -> lane.answered).sum() * BATCH_RECORDS;
    }

    @Override
    public void close() {
        lanes.forEach(lane -> lane.connection.close());
        topic.close();
    }

    /** One partition's requests and connection. A thread of its own has it during the run. */
    private final class Lane {
        private final int partition;
        private final byte[][] frames = new byte[DISTINCT_REQUESTS][];
        private final WireClient connection;
        private int answered;
        private long readCount;

        Lane(int partition, Broker leader) {
            this.partition = partition;
            for (int i = 0; i < frames.length; i++) {
                frames[i] = encode(i);
            }
            connection = new WireClient(leader);
        }

        void replay(long endNanos, long maxRequests) {
            int sent = 0;
            do {
                if (sent - answered == IN_FLIGHT) {
                    receive();
                }
                connection.sendRaw(frames[sent++ % frames.length]);
            } while (sent < maxRequests && System.nanoTime() - endNanos < 0);
            while (answered < sent) {
                receive();
            }
        }

        void checkNext(ConsumerRecord<byte[], byte[]> record) {
            if (readCount >= (long) answered * BATCH_RECORDS
                    || payloads.numberOf(record.value()) != numberAt(readCount++)) {
                throw new IllegalStateException(subject.contender() + " returned a wrong record: " + record);
            }
        }

        private int numberAt(long offset) {
            return (int) (offset % (DISTINCT_REQUESTS * BATCH_RECORDS)) * Topic.PARTITIONS + partition;
        }

        private void receive() {
            var request = new WireClient.Sent(ApiKeys.PRODUCE, PRODUCE_VERSION, answered % frames.length);
            var result = ((ProduceResponseData) connection.receive(request))
                    .responses()
                    .iterator()
                    .next()
                    .partitionResponses()
                    .get(0);
            if (result.errorCode() != 0 || result.baseOffset() != (long) answered * BATCH_RECORDS) {
                throw new IllegalStateException(
                        subject.contender() + " answered request " + answered + " with " + result);
            }
            answered++;
        }

        private byte[] encode(int index) {
            var batch = MemoryRecords.builder(
                    ByteBuffer.allocate(256 * 1024), Compression.NONE, TimestampType.CREATE_TIME, 0);
            long nowMs = System.currentTimeMillis();
            for (int i = 0; i < BATCH_RECORDS; i++) {
                batch.append(nowMs, null, payloads.numbered(numberAt((long) index * BATCH_RECORDS + i)));
            }
            var records = new ProduceRequestData.PartitionProduceData()
                    .setIndex(partition)
                    .setRecords(batch.build());
            var request = new ProduceRequestData().setAcks((short) -1).setTimeoutMs((int) Waits.LIMIT.toMillis());
            request.topicData()
                    .add(new ProduceRequestData.TopicProduceData()
                            .setName(topic.name())
                            .setPartitionData(List.of(records)));
            return WireClient.frame(request, PRODUCE_VERSION, index, "replay");
        }
    }
}
