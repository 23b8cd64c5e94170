package dev.headrace.cluster.settings;

import dev.headrace.protocol.Refusal;
import dev.headrace.protocol.Text;
import java.util.List;
import java.util.function.Predicate;
import org.apache.kafka.common.protocol.Errors;

/** One setting: its name, type, default, allowed values and meaning. Values are stored and shown as text. */
public final class Setting<T> {
    /** The types, named as in Kafka's DescribeConfigs. */
    public enum Type {
        BOOLEAN,
        STRING,
        INT,
        LONG,
        DOUBLE,
        LIST,
        PASSWORD
    }

    /** What setting it does. */
    public enum Effect {
        /** It is honoured, from the moment it changes. */
        HONOURED,
        /** It is honoured, and can be given only when the cluster is formed. */
        FIXED_AT_FORMING,
        /** It is accepted because Kafka's tools set it, but has no meaning here; its doc says why. */
        NONE
    }

    /** Another setting that gives the value when this one is not set. A number in it is multiplied by the factor. */
    record Fallback(Setting<?> setting, long factor) {}

    private final String name;
    private final Domain<T> domain;
    private final T defaultValue;
    private final String doc;
    private final Effect effect;
    private final List<Fallback> fallbacks;

    private Setting(
            String name, Domain<T> domain, T defaultValue, String doc, Effect effect, List<Fallback> fallbacks) {
        this.name = name;
        this.domain = domain;
        this.defaultValue = defaultValue;
        this.doc = doc;
        this.effect = effect;
        this.fallbacks = fallbacks;
    }

    private static <T> Setting<T> of(String name, Domain<T> domain, T defaultValue, String doc) {
        return new Setting<>(name, domain, defaultValue, doc, Effect.HONOURED, List.of());
    }

    public static Setting<Boolean> ofBoolean(String name, boolean defaultValue, String doc) {
        return of(name, new Domain.Booleans(), defaultValue, doc);
    }

    public static Setting<Integer> ofInt(String name, int defaultValue, int min, int max, String doc) {
        return of(name, new Domain.Ints(min, max), defaultValue, doc);
    }

    public static Setting<Long> ofLong(String name, long defaultValue, long min, long max, String doc) {
        return of(name, new Domain.Longs(min, max), defaultValue, doc);
    }

    public static Setting<Double> ofDouble(String name, double defaultValue, double min, double max, String doc) {
        return of(name, new Domain.Doubles(min, max), defaultValue, doc);
    }

    public static Setting<String> ofString(String name, String defaultValue, String doc) {
        return of(name, new Domain.Words(List.of()), defaultValue, doc);
    }

    /** For a node's own settings, where whoever takes the value must keep it out of the {@link Settings}. */
    public static Setting<String> ofPassword(String name, String doc) {
        return of(name, new Domain.Passwords(), "", doc);
    }

    public static Setting<String> ofChoice(String name, String defaultValue, List<String> choices, String doc) {
        return of(name, new Domain.Words(choices), defaultValue, doc);
    }

    /** Any number of the choices, separated by commas. With no choices, any words. */
    public static Setting<List<String>> ofList(
            String name, List<String> defaultValue, List<String> choices, String doc) {
        return of(name, new Domain.Lists(choices), defaultValue, doc);
    }

    /**
     * Narrows the allowed values.
     *
     * @param allowed completes "it must be ..."
     */
    public Setting<T> allowing(Predicate<T> validator, String allowed) {
        var narrowed = new Domain.Narrowed<>(domain, validator, allowed);
        return new Setting<>(name, narrowed, defaultValue, doc, effect, fallbacks);
    }

    /** Allows only the default, because any other value would promise what Headrace does not do. */
    Setting<T> onlyDefault() {
        return new Setting<>(name, new Domain.Only<>(domain, defaultValue, doc), defaultValue, doc, effect, fallbacks);
    }

    Setting<T> withEffect(Effect next) {
        return new Setting<>(name, domain, defaultValue, doc, next, fallbacks);
    }

    /** Gives a topic setting a cluster-wide default, under the name that Kafka's brokers use for it. */
    Setting<T> withClusterDefault(String clusterName, Fallback... coarserUnits) {
        var clusterWide = new Setting<>(clusterName, domain, defaultValue, doc, effect, List.of(coarserUnits));
        return new Setting<>(name, domain, defaultValue, doc, effect, List.of(new Fallback(clusterWide, 1)));
    }

    public String name() {
        return name;
    }

    public Type type() {
        return domain.type();
    }

    public T defaultValue() {
        return defaultValue;
    }

    public String defaultText() {
        return format(defaultValue);
    }

    /** The allowed values, in words. */
    public String allowed() {
        return domain.allowed();
    }

    public String doc() {
        return doc;
    }

    /** Its doc, for a reader who is not told its effect otherwise. */
    public String explanation() {
        return effect == Effect.NONE ? "Has no meaning in Headrace. " + doc : doc;
    }

    public Effect effect() {
        return effect;
    }

    List<Fallback> fallbacks() {
        return fallbacks;
    }

    /** Reads a value, ignoring spaces around it, or throws a {@link Refusal} that says what is allowed. */
    public T parse(String text) {
        T value = domain.read(text.trim());
        if (value == null || !domain.contains(value)) {
            throw new Refusal(
                    Errors.INVALID_CONFIG,
                    "Invalid value " + Text.quote(text) + " for " + name + ": it must be " + domain.refusal());
        }
        return value;
    }

    /** Reads a value that was checked when it was stored. A later release with tighter limits must still read it. */
    T readStored(String text) {
        T value = domain.read(text.trim());
        return value == null ? parse(text) : value;
    }

    public String format(T value) {
        return domain.write(value);
    }

    /** The value as it is stored and shown, or a {@link Refusal}. */
    public String normalize(String text) {
        return format(parse(text));
    }

    @Override
    public String toString() {
        return name;
    }
}
