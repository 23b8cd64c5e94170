package dev.headrace.coordinator.assign;

import java.util.Arrays;
import java.util.stream.IntStream;

/** A growing list of unboxed ints. */
final class Ints {
    private int[] values = new int[4];
    private int size;

    /** Takes over the array. */
    static Ints of(int[] values) {
        var ints = new Ints();
        ints.values = values;
        ints.size = values.length;
        return ints;
    }

    void add(int value) {
        if (size == values.length) {
            values = Arrays.copyOf(values, Math.max(4, 2 * size));
        }
        values[size++] = value;
    }

    int get(int index) {
        return values[index];
    }

    int size() {
        return size;
    }

    IntStream stream() {
        return Arrays.stream(values, 0, size);
    }
}
