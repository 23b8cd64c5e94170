package dev.headrace.systemtests.applications;

import java.time.Duration;
import java.util.Properties;
import java.util.concurrent.CountDownLatch;
import org.apache.kafka.clients.consumer.ConsumerConfig;
import org.apache.kafka.common.serialization.Serdes;
import org.apache.kafka.streams.KafkaStreams;
import org.apache.kafka.streams.KeyValue;
import org.apache.kafka.streams.StreamsBuilder;
import org.apache.kafka.streams.StreamsConfig;
import org.apache.kafka.streams.Topology;
import org.apache.kafka.streams.kstream.Grouped;
import org.apache.kafka.streams.kstream.JoinWindows;
import org.apache.kafka.streams.kstream.KStream;
import org.apache.kafka.streams.kstream.Materialized;
import org.apache.kafka.streams.kstream.TimeWindows;

/**
 * A Kafka Streams application that joins orders with their payments, and sums what each customer pays in each window.
 * Its arguments are the bootstrap servers and a directory for its state.
 */
public final class StreamsShop {
    public static final String ID = "shop";
    /** From an order to its customer. */
    public static final String ORDERS = "orders";
    /** From an order to an amount. */
    public static final String PAYMENTS = "payments";
    /** From an order to {@code CUSTOMER AMOUNT}. */
    public static final String SALES = "sales";
    /** From {@code CUSTOMER@WINDOW-START} to the sum so far. */
    public static final String TOTALS = "totals";

    public static final long PAY_WITHIN_MS = 5_000;
    public static final long WINDOW_MS = 10_000;

    /** No record is ever late, so the results do not depend on the order in which partitions are read. */
    private static final Duration GRACE = Duration.ofDays(1);

    private StreamsShop() {}

    public static void main(String[] arguments) throws InterruptedException {
        var streams = new KafkaStreams(topology(), settings(arguments[0], arguments[1]));
        var failed = new CountDownLatch(1);
        streams.setStateListener((state, before) -> {
            if (state == KafkaStreams.State.ERROR) {
                failed.countDown();
            }
        });
        streams.start();
        failed.await();
        System.exit(1);
    }

    private static Topology topology() {
        var builder = new StreamsBuilder();
        KStream<String, String> sales = builder.<String, String>stream(ORDERS)
                .join(
                        builder.<String, String>stream(PAYMENTS),
                        (customer, amount) -> customer + " " + amount,
                        JoinWindows.ofTimeDifferenceAndGrace(Duration.ofMillis(PAY_WITHIN_MS), GRACE));
        sales.to(SALES);
        sales.map((order, sale) -> amountByCustomer(sale))
                .groupByKey(Grouped.with("by-customer", Serdes.String(), Serdes.Long()))
                .windowedBy(TimeWindows.ofSizeAndGrace(Duration.ofMillis(WINDOW_MS), GRACE))
                .reduce(Long::sum, Materialized.with(Serdes.String(), Serdes.Long()))
                .toStream((customer, sum) ->
                        customer.key() + "@" + customer.window().start())
                .mapValues(sum -> Long.toString(sum))
                .to(TOTALS);
        return builder.build();
    }

    private static KeyValue<String, Long> amountByCustomer(String sale) {
        String[] fields = sale.split(" ", -1);
        return KeyValue.pair(fields[0], Long.parseLong(fields[1]));
    }

    private static Properties settings(String bootstrap, String stateDirectory) {
        var settings = new Properties();
        settings.put(StreamsConfig.APPLICATION_ID_CONFIG, ID);
        settings.put(StreamsConfig.BOOTSTRAP_SERVERS_CONFIG, bootstrap);
        settings.put(StreamsConfig.STATE_DIR_CONFIG, stateDirectory);
        settings.put(StreamsConfig.PROCESSING_GUARANTEE_CONFIG, StreamsConfig.EXACTLY_ONCE_V2);
        settings.put(StreamsConfig.NUM_STREAM_THREADS_CONFIG, 2);
        settings.put(StreamsConfig.DEFAULT_KEY_SERDE_CLASS_CONFIG, Serdes.StringSerde.class);
        settings.put(StreamsConfig.DEFAULT_VALUE_SERDE_CLASS_CONFIG, Serdes.StringSerde.class);
        settings.put(StreamsConfig.REPARTITION_PURGE_INTERVAL_MS_CONFIG, 1_000);
        // A successor takes the place of a killed instance without waiting for its session to end.
        settings.put(StreamsConfig.mainConsumerPrefix(ConsumerConfig.GROUP_INSTANCE_ID_CONFIG), ID);
        return settings;
    }
}
