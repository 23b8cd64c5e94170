package dev.headrace.cluster.settings;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.headrace.protocol.Refusal;
import dev.headrace.protocol.Text;
import java.util.Collection;
import java.util.List;
import java.util.stream.Stream;
import org.apache.kafka.common.protocol.Errors;

/** Which tags a view, a claimed group or a policy can name. */
public final class Tags {
    /** In one list. As {@code view.tags}, the longest list still fits in a string of Kafka's protocol. */
    public static final int MAX_TAGS = 100;

    static final int MAX_BYTES = 255;

    private Tags() {}

    /** The tags of a list that somebody typed, without the spaces around them. They are not checked. */
    public static List<String> split(String list) {
        return Stream.of(list.split(",", -1)).map(String::strip).toList();
    }

    /** Throws a {@link Refusal} that states the rule, unless there is at least one tag and all are valid. */
    public static void check(Collection<String> tags) {
        if (tags.isEmpty() || tags.size() > MAX_TAGS) {
            throw new Refusal(Errors.INVALID_CONFIG, "Name from 1 to " + MAX_TAGS + " tags, not " + tags.size());
        }
        for (String tag : tags) {
            if (!isName(tag) || tag.contains(",")) {
                throw new Refusal(
                        Errors.INVALID_CONFIG,
                        "The tag " + Text.quote(tag) + " is invalid: use 1 to " + MAX_BYTES
                                + " bytes of UTF-8, with no comma and no space at either end");
            }
        }
    }

    /** Half a surrogate pair would be stored as another text. */
    static boolean isName(String text) {
        return !text.isEmpty()
                && text.getBytes(UTF_8).length <= MAX_BYTES
                && text.equals(text.strip())
                && UTF_8.newEncoder().canEncode(text);
    }
}
