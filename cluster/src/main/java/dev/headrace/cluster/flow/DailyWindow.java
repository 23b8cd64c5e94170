package dev.headrace.cluster.flow;

import dev.headrace.protocol.Refusal;
import dev.headrace.protocol.Text;
import java.time.DateTimeException;
import java.time.Instant;
import java.time.LocalTime;
import java.time.ZoneId;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.apache.kafka.common.protocol.Errors;

/** From one minute of the day up to another, by the clocks of a zone. If the second is earlier, it spans midnight. */
public record DailyWindow(int fromMinute, int toMinute, ZoneId zone) {
    private static final int MINUTES_PER_DAY = 24 * 60;
    private static final Pattern TIME = Pattern.compile("([01]?[0-9]|2[0-3]):([0-5][0-9])");

    /** Throws a {@link Refusal} for nonsense. */
    public static DailyWindow of(FlowRule.Window window) {
        int from = minuteOf(window.from());
        int to = window.to().equals("24:00") ? MINUTES_PER_DAY : minuteOf(window.to());
        if (from == to) {
            throw new Refusal(
                    Errors.INVALID_REQUEST, "The window ends when it begins. For the whole day, leave the window out");
        }
        try {
            return new DailyWindow(from, to, ZoneId.of(window.zone()));
        } catch (DateTimeException unknown) {
            throw new Refusal(
                    Errors.INVALID_REQUEST,
                    "There is no time zone " + Text.quote(window.zone()) + ". Name one such as Europe/Berlin or UTC");
        }
    }

    public boolean isOpenAt(long wallClockMs) {
        int minute =
                LocalTime.ofInstant(Instant.ofEpochMilli(wallClockMs), zone).toSecondOfDay() / 60;
        return fromMinute < toMinute
                ? minute >= fromMinute && minute < toMinute
                : minute >= fromMinute || minute < toMinute;
    }

    private static int minuteOf(String text) {
        Matcher time = TIME.matcher(text);
        if (!time.matches()) {
            throw new Refusal(
                    Errors.INVALID_REQUEST,
                    Text.quote(text) + " is not a time of day. Give hours and minutes, from 00:00 to 23:59");
        }
        return Integer.parseInt(time.group(1)) * 60 + Integer.parseInt(time.group(2));
    }
}
