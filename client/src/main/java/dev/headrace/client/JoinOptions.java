package dev.headrace.client;

import static java.util.Objects.requireNonNull;

import java.util.Collection;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.OptionalInt;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * What a member asks for when it joins. The first member fixes the topics, their tags, the number of slots and the start's key for
 * all others. Instances are immutable: each {@code with} method returns a copy.
 */
public final class JoinOptions {
    final List<String> topics;
    final Map<String, List<String>> tagsByTopic;
    final OptionalInt slots;
    final OptionalInt slot;
    final @Nullable CoordinatedStart start;
    final @Nullable ClaimRule rule;

    private JoinOptions(
            List<String> topics,
            Map<String, List<String>> tagsByTopic,
            OptionalInt slots,
            OptionalInt slot,
            @Nullable CoordinatedStart start,
            @Nullable ClaimRule rule) {
        this.topics = topics;
        this.tagsByTopic = tagsByTopic;
        this.slots = slots;
        this.slot = slot;
        this.start = start;
        this.rule = rule;
    }

    /** A member of a group that reads these topics, with no slots and no rule. */
    public static JoinOptions topics(String... topics) {
        return topics(List.of(topics));
    }

    /** A member of a group that reads these topics, with no slots and no rule. */
    public static JoinOptions topics(Collection<String> topics) {
        if (topics.isEmpty()) {
            throw new IllegalArgumentException("Name at least one topic for the group to read.");
        }
        return new JoinOptions(
                List.copyOf(Set.copyOf(topics)), Map.of(), OptionalInt.empty(), OptionalInt.empty(), null, null);
    }

    /** Reads only those records of one of the topics that have one of these tags. The broker leaves out the others. */
    public JoinOptions withTags(String topic, Collection<String> tags) {
        if (!topics.contains(topic)) {
            throw new IllegalArgumentException("The group does not read " + topic + ". Name it in topics() too.");
        }
        if (tags.isEmpty()) {
            throw new IllegalArgumentException("Name at least one tag for " + topic + ", or leave withTags() out.");
        }
        Map<String, List<String>> all = new HashMap<>(tagsByTopic);
        all.put(topic, List.copyOf(Set.copyOf(tags)));
        return new JoinOptions(topics, Map.copyOf(all), slots, slot, start, rule);
    }

    /** Gives the group this many places, and takes the lowest that is free. */
    public JoinOptions withSlots(int slots) {
        if (slots < 1) {
            throw new IllegalArgumentException("A group needs at least 1 slot, not " + slots + ".");
        }
        return new JoinOptions(topics, tagsByTopic, OptionalInt.of(slots), OptionalInt.empty(), start, rule);
    }

    /** Gives the group {@code slots} places, and takes the one numbered {@code slot}, from 0. */
    public JoinOptions withSlot(int slot, int slots) {
        if (slot < 0 || slot >= slots) {
            throw new IllegalArgumentException(
                    "There is no slot " + slot + " among " + slots + ". Slots are numbered from 0.");
        }
        return new JoinOptions(topics, tagsByTopic, OptionalInt.of(slots), OptionalInt.of(slot), start, rule);
    }

    /** Restores a checkpoint together with the other members. It needs slots. */
    public JoinOptions withStart(CoordinatedStart start) {
        return new JoinOptions(topics, tagsByTopic, slots, slot, requireNonNull(start, "start"), rule);
    }

    /** Leaves claiming and releasing to a rule, such as {@link ClaimRule#spread()}. */
    public JoinOptions withRule(ClaimRule rule) {
        return new JoinOptions(topics, tagsByTopic, slots, slot, start, requireNonNull(rule, "rule"));
    }

    /** The same start, but one that moves nothing. */
    JoinOptions withoutStartOffsets() {
        return start == null ? this : withStart(new CoordinatedStart(start.sessionKey(), Map.of(), start.onConflict()));
    }
}
