package dev.headrace.cluster.settings;

import java.util.Arrays;
import java.util.List;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/** The values that a setting may have, and how they are written. */
interface Domain<T> {
    Setting.Type type();

    /** The value that the text spells, or null if it is not of this type. */
    @Nullable
    T read(String text);

    boolean contains(T value);

    /** Completes "it must be ...". */
    String allowed();

    /** {@link #allowed}, with the reason if that is not plain. */
    default String refusal() {
        return allowed();
    }

    default String write(T value) {
        return value.toString();
    }

    record Booleans() implements Domain<Boolean> {
        @Override
        public Setting.Type type() {
            return Setting.Type.BOOLEAN;
        }

        @Override
        public @Nullable Boolean read(String text) {
            return (text.equalsIgnoreCase("true") || text.equalsIgnoreCase("false")) ? Boolean.valueOf(text) : null;
        }

        @Override
        public boolean contains(Boolean value) {
            return true;
        }

        @Override
        public String allowed() {
            return "true or false";
        }
    }

    record Ints(int min, int max) implements Domain<Integer> {
        @Override
        public Setting.Type type() {
            return Setting.Type.INT;
        }

        @Override
        public @Nullable Integer read(String text) {
            try {
                return Integer.valueOf(text);
            } catch (NumberFormatException notANumber) {
                return null;
            }
        }

        @Override
        public boolean contains(Integer value) {
            return value >= min && value <= max;
        }

        @Override
        public String allowed() {
            return "a whole number from " + min + " to " + max;
        }
    }

    record Longs(long min, long max) implements Domain<Long> {
        @Override
        public Setting.Type type() {
            return Setting.Type.LONG;
        }

        @Override
        public @Nullable Long read(String text) {
            try {
                return Long.valueOf(text);
            } catch (NumberFormatException notANumber) {
                return null;
            }
        }

        @Override
        public boolean contains(Long value) {
            return value >= min && value <= max;
        }

        @Override
        public String allowed() {
            if (max != Long.MAX_VALUE) {
                return "a whole number from " + min + " to " + max;
            }
            return min == Long.MIN_VALUE ? "a whole number" : "a whole number, at least " + min;
        }
    }

    record Doubles(double min, double max) implements Domain<Double> {
        @Override
        public Setting.Type type() {
            return Setting.Type.DOUBLE;
        }

        @Override
        public @Nullable Double read(String text) {
            try {
                return Double.valueOf(text);
            } catch (NumberFormatException notANumber) {
                return null;
            }
        }

        @Override
        public boolean contains(Double value) {
            return value >= min && value <= max;
        }

        @Override
        public String allowed() {
            return "a number from " + min + " to " + max;
        }
    }

    /** One of the choices, or any text if there are none. */
    record Words(List<String> choices) implements Domain<String> {
        @Override
        public Setting.Type type() {
            return Setting.Type.STRING;
        }

        @Override
        public String read(String text) {
            return text;
        }

        @Override
        public boolean contains(String value) {
            return choices.isEmpty() || choices.contains(value);
        }

        @Override
        public String allowed() {
            return choices.isEmpty() ? "any text" : "one of " + String.join(", ", choices);
        }
    }

    /** Nothing is refused, so no message ever quotes one. */
    record Passwords() implements Domain<String> {
        @Override
        public Setting.Type type() {
            return Setting.Type.PASSWORD;
        }

        @Override
        public String read(String text) {
            return text;
        }

        @Override
        public boolean contains(String value) {
            return true;
        }

        @Override
        public String allowed() {
            return "any text; never shown";
        }
    }

    /** Some of the choices, or any words if there are none. */
    record Lists(List<String> choices) implements Domain<List<String>> {
        @Override
        public Setting.Type type() {
            return Setting.Type.LIST;
        }

        @Override
        public List<String> read(String text) {
            return text.isEmpty()
                    ? List.of()
                    : Arrays.stream(text.split(",", -1))
                            .map(String::trim)
                            .distinct()
                            .toList();
        }

        @Override
        public boolean contains(List<String> value) {
            return choices.isEmpty() ? !value.contains("") : choices.containsAll(value);
        }

        @Override
        public String allowed() {
            return "a comma-separated list" + (choices.isEmpty() ? "" : " of " + String.join(", ", choices));
        }

        @Override
        public String write(List<String> value) {
            return String.join(",", value);
        }
    }

    /** A part of a wider domain. */
    interface Part<T> extends Domain<T> {
        Domain<T> wider();

        @Override
        default Setting.Type type() {
            return wider().type();
        }

        @Override
        default @Nullable T read(String text) {
            return wider().read(text);
        }

        @Override
        default String write(T value) {
            return wider().write(value);
        }
    }

    record Narrowed<T>(Domain<T> wider, Predicate<T> validator, String allowed) implements Part<T> {
        @Override
        public boolean contains(T value) {
            return wider.contains(value) && validator.test(value);
        }
    }

    record Only<T>(Domain<T> wider, T only, String reason) implements Part<T> {
        @Override
        public boolean contains(T value) {
            return only.equals(value);
        }

        @Override
        public String allowed() {
            return write(only).isEmpty() ? "empty" : write(only);
        }

        @Override
        public String refusal() {
            return allowed() + ". " + reason;
        }
    }
}
