package dev.headrace.systemtests.interop;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.BufferedReader;
import java.io.InputStreamReader;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collection;
import java.util.HashMap;
import java.util.HashSet;
import java.util.HexFormat;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.StringJoiner;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Future;
import java.util.stream.Collectors;
import org.apache.kafka.clients.consumer.ConsumerRebalanceListener;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.apache.kafka.clients.consumer.KafkaConsumer;
import org.apache.kafka.clients.consumer.SubscriptionPattern;
import org.apache.kafka.clients.producer.KafkaProducer;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.apache.kafka.clients.producer.RecordMetadata;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.header.Header;
import org.apache.kafka.common.serialization.ByteArrayDeserializer;
import org.apache.kafka.common.serialization.ByteArraySerializer;
import org.jspecify.annotations.Nullable;

/** The Java client behind the line protocol. It also runs on a 3.x class path, so only patterns use anything newer. */
final class JavaClientProgram {
    private JavaClientProgram() {}

    public static void main(String[] arguments) throws Exception {
        switch (arguments[0]) {
            case "produce" -> produce(arguments[1], arguments[2], arguments[3]);
            case "consume" -> consume(arguments[1], arguments[2], arguments[3], Map.of("heartbeat.interval.ms", 200));
            case "member" -> consume(arguments[1], arguments[2], arguments[3], serverAssigned(arguments[4]));
            case "tuned" -> consume(arguments[1], arguments[2], arguments[3], settings(arguments, 4));
            default ->
                throw new IllegalArgumentException(
                        "Unknown verb " + arguments[0] + ": use produce, consume, member or tuned");
        }
    }

    static Map<String, Object> connection(String server, Map<String, String> variables) {
        Map<String, Object> settings = new HashMap<>(Map.of("bootstrap.servers", server));
        if (variables.containsKey("INTEROP_AUTHORITY")) {
            settings.put("security.protocol", "SASL_SSL");
            settings.put("ssl.truststore.type", "PEM");
            settings.put("ssl.truststore.location", variables.get("INTEROP_AUTHORITY"));
            settings.put("sasl.mechanism", variables.get("INTEROP_MECHANISM"));
            settings.put(
                    "sasl.jaas.config",
                    "org.apache.kafka.common.security.scram.ScramLoginModule required username=\"%s\" password=\"%s\";"
                            .formatted(variables.get("INTEROP_USER"), variables.get("INTEROP_PASSWORD")));
        }
        return settings;
    }

    private static void produce(String server, String topic, String codec) throws Exception {
        Map<String, Object> settings = connection(server, System.getenv());
        settings.put("compression.type", codec);
        var input = new BufferedReader(new InputStreamReader(System.in, UTF_8));
        try (var producer = new KafkaProducer<>(settings, new ByteArraySerializer(), new ByteArraySerializer())) {
            List<ProducerRecord<byte[], byte[]>> held = new ArrayList<>();
            for (String line = input.readLine(); line != null; line = input.readLine()) {
                if (!line.equals("flush")) {
                    held.add(parseRecord(topic, line.split(" ", -1)));
                    continue;
                }
                for (Future<RecordMetadata> sent :
                        held.stream().map(producer::send).toList()) {
                    sent.get();
                }
                System.out.println("acked " + held.size());
                held.clear();
            }
        }
    }

    private static ProducerRecord<byte[], byte[]> parseRecord(String topic, String[] fields) {
        var record = new ProducerRecord<>(topic, Integer.valueOf(fields[1]), decode(fields[2]), decode(fields[3]));
        for (int i = 4; i < fields.length; i += 2) {
            record.headers().add(new String(decode(fields[i]), UTF_8), decode(fields[i + 1]));
        }
        return record;
    }

    private static Map<String, Object> settings(String[] arguments, int from) {
        Map<String, Object> settings = new HashMap<>();
        for (int i = from; i < arguments.length; i++) {
            String[] nameAndValue = arguments[i].split("=", 2);
            settings.put(nameAndValue[0], nameAndValue[1]);
        }
        return settings;
    }

    private static Map<String, Object> serverAssigned(String instanceId) {
        return instanceId.equals("-")
                ? Map.of("group.protocol", "consumer")
                : Map.of("group.protocol", "consumer", "group.instance.id", instanceId);
    }

    private static void consume(String server, String subscription, String group, Map<String, Object> membership) {
        Map<String, Object> settings = connection(server, System.getenv());
        settings.putAll(membership);
        settings.put("group.id", group);
        settings.put("auto.offset.reset", "earliest");
        settings.put("auto.commit.interval.ms", 200);
        settings.put("fetch.max.wait.ms", 200);
        var endOfInput = CompletableFuture.runAsync(() -> new BufferedReader(new InputStreamReader(System.in, UTF_8))
                .lines()
                .forEach(ignored -> {}));
        try (var consumer = new KafkaConsumer<>(settings, new ByteArrayDeserializer(), new ByteArrayDeserializer())) {
            if (subscription.startsWith("^")) {
                consumer.subscribe(new SubscriptionPattern(subscription), new PrintAssignments());
            } else {
                consumer.subscribe(List.of(subscription), new PrintAssignments());
            }
            while (!endOfInput.isDone()) {
                consumer.poll(Duration.ofMillis(100)).forEach(JavaClientProgram::print);
            }
        }
    }

    private static void print(ConsumerRecord<byte[], byte[]> record) {
        var line = new StringJoiner(" ").add("record " + record.partition() + " " + record.offset());
        line.add(encode(record.key())).add(encode(record.value()));
        for (Header header : record.headers()) {
            line.add(encode(header.key().getBytes(UTF_8))).add(encode(header.value()));
        }
        System.out.println(line);
    }

    static String encode(byte @Nullable [] bytes) {
        return bytes == null ? "-" : "x" + HexFormat.of().formatHex(bytes);
    }

    static byte @Nullable [] decode(String field) {
        return field.equals("-") ? null : HexFormat.of().parseHex(field.substring(1));
    }

    private static final class PrintAssignments implements ConsumerRebalanceListener {
        private final Set<TopicPartition> held = new HashSet<>();

        @Override
        public void onPartitionsRevoked(Collection<TopicPartition> partitions) {
            if (held.removeAll(partitions)) {
                printHeld();
            }
        }

        @Override
        public void onPartitionsAssigned(Collection<TopicPartition> partitions) {
            if (held.addAll(partitions)) {
                printHeld();
            }
        }

        private void printHeld() {
            System.out.println(
                    held.stream().map(each -> " " + each.partition()).collect(Collectors.joining("", "assigned", "")));
        }
    }
}
