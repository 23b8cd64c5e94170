package dev.headrace.cli.terminal;

import dev.headrace.protocol.Text;
import java.math.BigDecimal;
import java.math.MathContext;
import java.math.RoundingMode;
import java.util.Comparator;
import java.util.List;
import java.util.Locale;
import java.util.OptionalLong;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/** Sizes, rates and times as people type them. A number needs its unit, since {@code 15M} could be either. */
public final class Quantities {
    private record Unit(String symbol, long factor, String spellings) {}

    private static final List<Unit> DECIMAL = List.of(
            new Unit("B", 1, "b|bytes?"),
            new Unit("kB", 1_000, "kb"),
            new Unit("MB", 1_000_000, "mb"),
            new Unit("GB", 1_000_000_000, "gb"),
            new Unit("TB", 1_000_000_000_000L, "tb"));
    private static final List<Unit> BINARY = List.of(
            new Unit("KiB", 1L << 10, "kib"),
            new Unit("MiB", 1L << 20, "mib"),
            new Unit("GiB", 1L << 30, "gib"),
            new Unit("TiB", 1L << 40, "tib"));
    private static final List<Unit> SIZES =
            Stream.concat(DECIMAL.stream(), BINARY.stream()).toList();
    private static final List<Unit> TIMES = List.of(
            new Unit("ms", 1, "ms|milliseconds?"),
            new Unit("s", 1_000, "s|secs?|seconds?"),
            new Unit("m", 60_000, "m|mins?|minutes?"),
            new Unit("h", 3_600_000, "h|hrs?|hours?"),
            new Unit("d", 86_400_000, "d|days?"));

    private static final Pattern TERM = Pattern.compile(" *([0-9]{1,19}(?:\\.[0-9]{1,9})?) *([A-Za-z]+) *");
    private static final Pattern BITS = Pattern.compile(".*[KMGT]i?b *");
    private static final Pattern RATE = Pattern.compile("(.*)/ *(?:s|sec|second) *");

    private Quantities() {}

    public static OptionalLong bytes(String text) {
        Matcher term = TERM.matcher(text);
        return term.matches() && !BITS.matcher(text).matches()
                ? valueOf(term.group(1), term.group(2).toLowerCase(Locale.ROOT), SIZES)
                : OptionalLong.empty();
    }

    /** Terms add up, as in {@code 1h30m}. */
    public static OptionalLong milliseconds(String text) {
        Matcher term = TERM.matcher(text);
        long sumMs = 0;
        for (int at = 0; at < text.length() || at == 0; at = term.end()) {
            OptionalLong ms = term.region(at, text.length()).lookingAt()
                    ? valueOf(term.group(1), term.group(2), TIMES)
                    : OptionalLong.empty();
            if (ms.isEmpty() || ms.getAsLong() > Long.MAX_VALUE - sumMs) {
                return OptionalLong.empty();
            }
            sumMs += ms.getAsLong();
        }
        return OptionalLong.of(sumMs);
    }

    public static long requireMilliseconds(String option, String text) {
        return milliseconds(text).orElseThrow(() -> refusal(option, text, "a time, such as 200ms, 1.5s or 15m"));
    }

    public static long requireBytesPerSecond(String option, String text) {
        Matcher rate = RATE.matcher(text);
        return (rate.matches() ? bytes(rate.group(1)) : OptionalLong.empty())
                .orElseThrow(() -> refusal(option, text, "bytes per second, such as 10MB/s or '1.5 GiB/s'"));
    }

    public static Failure refusal(String option, String text, String expected) {
        return Failure.usage(option + " takes " + expected + ", not " + Text.quote(text) + ".");
    }

    /** Exact, and short. */
    public static String size(long bytes) {
        return shortest(bytes, SIZES);
    }

    /** Exact, and short. */
    public static String time(long ms) {
        return shortest(ms, TIMES);
    }

    public static String roughRate(long bytesPerSecond) {
        return rough(bytesPerSecond, DECIMAL) + "/s";
    }

    public static String roughTime(long ms) {
        return rough(ms, TIMES);
    }

    /** What would round to nothing is no quantity. */
    private static OptionalLong valueOf(String number, String spelling, List<Unit> units) {
        for (Unit unit : units) {
            if (spelling.matches(unit.spellings())) {
                BigDecimal exact = new BigDecimal(number).multiply(BigDecimal.valueOf(unit.factor()));
                BigDecimal whole = exact.setScale(0, RoundingMode.HALF_UP);
                boolean fits =
                        whole.signum() == exact.signum() && whole.toBigInteger().bitLength() < Long.SIZE;
                return fits ? OptionalLong.of(whole.longValueExact()) : OptionalLong.empty();
            }
        }
        return OptionalLong.empty();
    }

    private static String shortest(long value, List<Unit> units) {
        return units.stream()
                .filter(unit -> unit.factor() <= Math.max(1, value) && value % unit.factor() * 10 % unit.factor() == 0)
                .map(unit -> in(value, unit, MathContext.UNLIMITED))
                .min(Comparator.comparingInt(String::length))
                .orElseThrow();
    }

    private static String rough(long value, List<Unit> ascending) {
        Unit largest = ascending.get(0);
        for (Unit unit : ascending) {
            largest = unit.factor() <= value ? unit : largest;
        }
        return in(value, largest, new MathContext(3));
    }

    private static String in(long value, Unit unit, MathContext precision) {
        BigDecimal number = BigDecimal.valueOf(value).divide(BigDecimal.valueOf(unit.factor()), precision);
        return number.stripTrailingZeros().toPlainString() + unit.symbol();
    }
}
