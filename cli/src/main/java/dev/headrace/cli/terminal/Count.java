package dev.headrace.cli.terminal;

/** A number of things, for a sentence. */
public final class Count {
    private Count() {}

    public static String of(long count, String thing) {
        return count + " " + thing + (count == 1 ? "" : "s");
    }
}
