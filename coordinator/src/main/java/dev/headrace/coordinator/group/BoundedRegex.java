package dev.headrace.coordinator.group;

import com.google.re2j.Matcher;
import com.google.re2j.Pattern;
import com.google.re2j.PatternSyntaxException;
import dev.headrace.protocol.Refusal;
import dev.headrace.protocol.Text;
import org.apache.kafka.common.protocol.Errors;

/**
 * Clients' regular expressions, in RE2's syntax as in Kafka. RE2/J matches in linear time, but puts no bound on what it
 * compiles. None of this may run on a coordinator's thread.
 */
public final class BoundedRegex {
    public static final int MAX_LENGTH = 2048;

    /** Of the expression with its counted repetitions written out. */
    public static final int MAX_EXPANDED_LENGTH = 10_000;

    private static final Pattern REPETITION = Pattern.compile("\\{(?:\\d+,)?(\\d{1,4}),?\\}");
    private static final Pattern IGNORING_CASE = Pattern.compile("\\(\\?[a-zA-Z-]*i");

    private BoundedRegex() {}

    /** Throws a {@link Refusal} that names the fault. */
    public static Pattern compile(String regex) {
        if (regex.length() > MAX_LENGTH) {
            throw invalid("is longer than " + MAX_LENGTH + " characters. Shorten it.");
        }
        // RE2/J never finishes folding the case of some letters, U+1C80 for one.
        if (goesBeyondAscii(regex) && IGNORING_CASE.matcher(regex).find()) {
            throw invalid("ignores case and has \\x{...} or a character outside ASCII. Remove one of the two.");
        }
        if (expandsTooFar(regex)) {
            throw invalid("may grow past " + MAX_EXPANDED_LENGTH
                    + " characters when its {n} are written out. Use + or * instead.");
        }
        try {
            return Pattern.compile(regex);
        } catch (PatternSyntaxException mistake) {
            throw invalid(Text.quote(regex) + " is not in RE2's syntax: " + mistake.getDescription() + ".");
        }
    }

    public static boolean goesBeyondAscii(String regex) {
        return regex.chars().anyMatch(c -> c > 127) || regex.contains("\\x{");
    }

    /** An upper bound that needs no parser: a repeated group is taken to be everything before it. */
    private static boolean expandsTooFar(String regex) {
        long length = 0;
        int counted = 0;
        Matcher repetition = REPETITION.matcher(regex);
        while (length <= MAX_EXPANDED_LENGTH && repetition.find()) {
            int at = repetition.start();
            int times = Math.max(1, Integer.parseInt(repetition.group(1)));
            length += at - counted;
            // After an empty \Q\E, it repeats whatever came before.
            length = regex.startsWith(")", at - 1) || regex.startsWith("\\E", at - 2) ? length * times : length + times;
            counted = repetition.end();
        }
        return length + regex.length() - counted > MAX_EXPANDED_LENGTH;
    }

    public static Refusal invalid(String reason) {
        return new Refusal(Errors.INVALID_REGULAR_EXPRESSION, "The regular expression " + reason);
    }
}
