package dev.headrace.systemtests.load;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.nio.ByteBuffer;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Predicate;
import org.apache.kafka.clients.admin.NewTopic;
import org.apache.kafka.clients.producer.ProducerInterceptor;
import org.apache.kafka.clients.producer.ProducerRecord;

/** A view of one of {@link Topics#OF_EACH_KIND}: its filter as the broker is told it, and again in Java. */
public record View(String name, String source, Map<String, String> filter, Predicate<Entry> matches) {
    private static final int TAGS = 7;

    /** For {@link Writers}, so that their records have tags. */
    public static final Map<String, Object> TAGGING = Map.of("interceptor.classes", Tagger.class.getName());

    public static final List<View> OF_EACH_KIND = List.of(
            byTag("plain"), byTag(History.COMPACTED), byExpression(Topics.PAGE_CACHE), byExpression(History.COMPACTED));

    static View byTag(String source) {
        return new View(
                source + "-by-tag",
                source,
                Map.of("view.tags", "t0,t3"),
                entry -> entry.number() % TAGS == 0 || entry.number() % TAGS == 3);
    }

    static View byExpression(String source) {
        return new View(
                source + "-by-expression",
                source,
                Map.of("view.where", "key.endsWith('7') && headers.tag != 't1'"),
                entry -> entry.key().endsWith("7") && entry.number() % TAGS != 1);
    }

    public NewTopic toCreate() {
        Map<String, String> configs = new HashMap<>(filter);
        configs.put("view.source", source);
        return new NewTopic(name, Optional.empty(), Optional.empty()).configs(configs);
    }

    /** Tags an {@link Entry}'s record by its number. */
    public static final class Tagger implements ProducerInterceptor<byte[], byte[]> {
        @Override
        public ProducerRecord<byte[], byte[]> onSend(ProducerRecord<byte[], byte[]> record) {
            int number =
                    ByteBuffer.wrap(record.headers().lastHeader("id").value()).getInt(Integer.BYTES);
            record.headers().add("tag", ("t" + number % TAGS).getBytes(UTF_8));
            return record;
        }

        @Override
        public void configure(Map<String, ?> settings) {}

        @Override
        public void close() {}
    }
}
