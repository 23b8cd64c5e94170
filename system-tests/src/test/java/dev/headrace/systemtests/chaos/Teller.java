package dev.headrace.systemtests.chaos;

import dev.headrace.systemtests.chaos.Books.Fate;
import dev.headrace.systemtests.chaos.Books.Transfer;
import dev.headrace.systemtests.harness.Processes;
import dev.headrace.systemtests.load.Worker;
import java.time.Duration;
import java.util.HashMap;
import java.util.Map;
import java.util.Random;
import java.util.Set;
import java.util.function.Consumer;
import org.apache.kafka.clients.consumer.CloseOptions;
import org.apache.kafka.clients.consumer.KafkaConsumer;
import org.apache.kafka.clients.consumer.OffsetAndMetadata;
import org.apache.kafka.clients.producer.KafkaProducer;
import org.apache.kafka.clients.producer.Producer;
import org.apache.kafka.common.KafkaException;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.errors.TimeoutException;
import org.apache.kafka.common.serialization.ByteArrayDeserializer;
import org.apache.kafka.common.serialization.ByteArraySerializer;
import org.jspecify.annotations.Nullable;

/**
 * Makes one transfer in each transaction. It commits most, aborts some, and walks away from a few. After any error it
 * starts a new producer, as a restarted application would. Its worker owns it until {@link #finish}.
 */
final class Teller implements AutoCloseable {
    /** Shorter than many outages, so that time-outs race with commits. */
    private static final int TRANSACTION_TIMEOUT_MS = 5_000;

    /** Shorter still, so that some commits are left in doubt. */
    private static final int MAX_BLOCK_MS = 3_000;

    private static final Duration PAUSE = Duration.ofMillis(30);
    private static final TopicPartition BOOKMARKED = Accounts.ALL.get(0);

    private enum Ending {
        COMMIT,
        ABORT,
        /** The next producer has the same id, and fences this one. */
        RESTART,
        /** The id is never used again, so only the time-out ends the transaction. */
        VANISH
    }

    private final int id;
    private final Map<String, Object> settings;
    private final Books books;
    private final Consumer<String> diary;
    private final Random random;
    private final KafkaConsumer<byte[], byte[]> bookmarks;
    private final Worker worker;
    private volatile @Nullable Producer<byte[], byte[]> producer;
    private @Nullable Transfer latest;
    private int vanishings;

    Teller(Map<String, Object> clientSettings, int id, long seed, Books books, Consumer<String> diary) {
        this.id = id;
        this.settings = new HashMap<>(clientSettings);
        this.books = books;
        this.diary = diary;
        this.random = new Random(seed + id);
        settings.put("linger.ms", 0);
        settings.put("max.block.ms", MAX_BLOCK_MS);
        settings.put("transaction.timeout.ms", TRANSACTION_TIMEOUT_MS);
        Map<String, Object> ofGroup = new HashMap<>(clientSettings);
        ofGroup.put("group.id", "teller-" + id);
        ofGroup.put("enable.auto.commit", false);
        bookmarks = new KafkaConsumer<>(ofGroup, new ByteArrayDeserializer(), new ByteArrayDeserializer());
        worker = new Worker("teller-" + id, this::step);
    }

    void awaitCommit() {
        worker.awaitSteps(1);
    }

    /** Leaves no transfer in doubt. */
    void finish() {
        worker.close();
        drop();
        restart();
        drop();
        bookmarks.close(CloseOptions.timeout(Duration.ZERO));
    }

    private boolean step() {
        Processes.sleep(PAUSE);
        Producer<byte[], byte[]> current = producer == null ? restart() : producer;
        int from = random.nextInt(Accounts.ALL.size());
        int to = (from + 1 + random.nextInt(Accounts.ALL.size() - 1)) % Accounts.ALL.size();
        var transfer = new Transfer(id, latest == null ? 1 : latest.number() + 1, from, to, 1 + random.nextInt(1000));
        latest = transfer;
        books.note(transfer, Fate.OPEN);
        Ending ending = nextEnding();
        try {
            write(transfer, current);
            if (ending == Ending.COMMIT) {
                return commit(transfer, current);
            }
            current.flush();
            if (ending == Ending.ABORT) {
                current.abortTransaction();
            } else {
                vanishings += ending == Ending.VANISH ? 1 : 0;
                drop();
            }
        } catch (KafkaException e) {
            giveUp(transfer, e);
        }
        books.note(transfer, Fate.ABORTED);
        return false;
    }

    private Ending nextEnding() {
        int draw = random.nextInt(200);
        return draw == 0 ? Ending.VANISH : draw < 5 ? Ending.RESTART : draw < 40 ? Ending.ABORT : Ending.COMMIT;
    }

    private void write(Transfer transfer, Producer<byte[], byte[]> current) {
        current.beginTransaction();
        transfer.postings().forEach(posting -> {
            // A send that fails also fails the commit.
            var unused = current.send(Accounts.recordOf(posting));
        });
        current.sendOffsetsToTransaction(
                Map.of(BOOKMARKED, new OffsetAndMetadata(transfer.number())), bookmarks.groupMetadata());
    }

    /** Throws any error but a time-out, since each of those promises that the transaction did not commit. */
    private boolean commit(Transfer transfer, Producer<byte[], byte[]> current) {
        books.note(transfer, Fate.IN_DOUBT);
        try {
            current.commitTransaction();
        } catch (TimeoutException e) {
            giveUp(transfer, e);
            return false;
        }
        books.note(transfer, Fate.COMMITTED);
        return true;
    }

    private void giveUp(Transfer transfer, KafkaException error) {
        Throwable cause = error.getCause() == null ? error : error.getCause();
        diary.accept("teller " + id + " gives up on transfer " + transfer.number() + ": "
                + cause.getClass().getSimpleName());
        drop();
    }

    private Producer<byte[], byte[]> restart() {
        settings.put("transactional.id", "teller-" + id + "." + vanishings);
        var fresh = new KafkaProducer<>(settings, new ByteArraySerializer(), new ByteArraySerializer());
        producer = fresh;
        long deadlineNanos = System.nanoTime() + Processes.PATIENCE.toNanos();
        while (!initializes(fresh)) {
            if (System.nanoTime() - deadlineNanos > 0) {
                throw new AssertionError("Teller " + id + " cannot start a producer");
            }
        }
        if (latest != null) {
            // The consumer asks for a stable offset, and so waits for a transaction that has one pending.
            OffsetAndMetadata bookmark =
                    bookmarks.committed(Set.of(BOOKMARKED), Processes.PATIENCE).get(BOOKMARKED);
            books.settle(latest, bookmark == null ? 0 : bookmark.offset());
        }
        return fresh;
    }

    private static boolean initializes(Producer<byte[], byte[]> fresh) {
        try {
            fresh.initTransactions();
            return true;
        } catch (TimeoutException mayBeRepeated) {
            return false;
        }
    }

    /** With no time to close, the client does not abort its transaction. */
    private void drop() {
        Producer<byte[], byte[]> current = producer;
        producer = null;
        if (current != null) {
            current.close(Duration.ZERO);
        }
    }

    @Override
    public void close() {
        worker.requestStop();
        drop();
    }
}
