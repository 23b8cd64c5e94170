package dev.headrace.cli.terminal;

import java.time.Instant;
import java.time.OffsetDateTime;
import java.time.format.DateTimeParseException;
import java.time.temporal.ChronoUnit;
import java.util.Map;
import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** Points in time, as options take them. */
public final class Moments {
    private static final Pattern AGE = Pattern.compile("([0-9]{1,9})([smhd])");
    private static final Map<String, ChronoUnit> UNITS =
            Map.of("s", ChronoUnit.SECONDS, "m", ChronoUnit.MINUTES, "h", ChronoUnit.HOURS, "d", ChronoUnit.DAYS);

    private Moments() {}

    /** An age such as {@code 2h}, or a time with its zone. Empty for anything else. */
    public static Optional<Instant> parse(String text) {
        Matcher age = AGE.matcher(text);
        try {
            return Optional.of(
                    age.matches()
                            ? Instant.now().minus(Long.parseLong(age.group(1)), UNITS.get(age.group(2)))
                            : Instant.ofEpochMilli(
                                    OffsetDateTime.parse(text).toInstant().toEpochMilli()));
        } catch (DateTimeParseException | ArithmeticException e) {
            return Optional.empty();
        }
    }
}
