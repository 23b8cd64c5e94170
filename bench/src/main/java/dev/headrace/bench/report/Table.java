package dev.headrace.bench.report;

import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/** Prints rows as an aligned Markdown table, which reads well in a terminal and pastes into the docs. */
public final class Table {
    private static final List<String> HEADER = List.of("Measure", "Headrace", "Kafka", "Ratio", "Target", "Result");
    private static final String ABSENT = "-";

    private Table() {}

    /** Says "met" or "missed" only if {@code judge} is set. */
    public static String render(List<Row> rows, boolean judge) {
        List<List<String>> lines = new ArrayList<>();
        lines.add(HEADER);
        lines.add(HEADER.stream().map(title -> "---").toList());
        rows.forEach(row -> lines.add(cells(row, judge)));

        int[] widths = new int[HEADER.size()];
        for (List<String> line : lines) {
            for (int column = 0; column < widths.length; column++) {
                widths[column] = Math.max(widths[column], line.get(column).length());
            }
        }
        var text = new StringBuilder();
        for (List<String> line : lines) {
            for (int column = 0; column < widths.length; column++) {
                text.append("| ").append(line.get(column));
                text.append(" ".repeat(widths[column] - line.get(column).length() + 1));
            }
            text.append("|\n");
        }
        rows.stream()
                .map(Row::kafkaFailure)
                .filter(Objects::nonNull)
                .distinct()
                .forEach(why -> text.append('\n').append(why).append('\n'));
        return text.toString();
    }

    /** Three significant digits, or every digit before the point. */
    public static String number(double value) {
        return String.format(Locale.ROOT, value >= 100 ? "%.0f" : value >= 10 ? "%.1f" : "%.2f", value);
    }

    private static List<String> cells(Row row, boolean judge) {
        Target target = row.target();
        Samples headrace = row.headrace();
        Samples kafka = row.kafka();
        Double ratio = headrace == null || kafka == null ? null : headrace.median() / kafka.median();
        Double judged =
                headrace != null && target != null && target.isAlone() ? Double.valueOf(headrace.median()) : ratio;
        String result = ABSENT;
        if (judge && target != null && judged != null) {
            result = target.isMetBy(judged) ? "met" : "missed";
        }
        return List.of(
                row.measure(),
                cell(headrace),
                row.kafkaFailure() == null ? cell(kafka) : "did not run",
                ratio == null ? ABSENT : number(ratio),
                target == null ? ABSENT : target.toString(),
                result);
    }

    private static String cell(@Nullable Samples samples) {
        if (samples == null) {
            return ABSENT;
        }
        return number(samples.median()) + " (" + number(samples.lowest()) + "-" + number(samples.highest()) + ")";
    }
}
