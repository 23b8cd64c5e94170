package dev.headrace.protocol;

import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** RE2/J matches in linear time, but puts no bound on what it compiles. This says beforehand whether that is too much. */
public final class RegexSize {
    private static final Pattern REPETITION = Pattern.compile("\\{(?:\\d+,)?(\\d{1,4}),?\\}");

    private RegexSize() {}

    /**
     * Whether the expression may be longer than this with its counted repetitions written out. It needs no parser: a
     * repeated group is taken to be everything before it.
     */
    public static boolean mayExceed(String regex, int maxLength) {
        long length = 0;
        int counted = 0;
        Matcher repetition = REPETITION.matcher(regex);
        while (length <= maxLength && repetition.find()) {
            int at = repetition.start();
            int times = Math.max(1, Integer.parseInt(repetition.group(1)));
            length += at - counted;
            // After an empty \Q\E, it repeats whatever came before.
            length = regex.startsWith(")", at - 1) || regex.startsWith("\\E", at - 2) ? length * times : length + times;
            counted = repetition.end();
        }
        return length + regex.length() - counted > maxLength;
    }
}
