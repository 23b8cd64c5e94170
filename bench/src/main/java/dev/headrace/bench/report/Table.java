package dev.headrace.bench.report;

import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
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
        return text.toString();
    }

    /** Three significant digits, or every digit before the point. */
    public static String number(double value) {
        return String.format(Locale.ROOT, value >= 100 ? "%.0f" : value >= 10 ? "%.1f" : "%.2f", value);
    }

    private static List<String> cells(Row row, boolean judge) {
        Target target = row.target();
        String ratioCell = ABSENT;
        String result = ABSENT;
        boolean isAlone = target != null && target.isAlone();
        if (row.headrace() != null && (isAlone || row.kafka() != null)) {
            double ratio = row.headrace().median()
                    / (isAlone || row.kafka() == null ? 1 : row.kafka().median());
            ratioCell = number(ratio);
            if (judge && target != null) {
                result = target.isMetBy(ratio) ? "met" : "missed";
            }
        }
        String targetCell = target == null ? ABSENT : target.toString();
        return List.of(row.measure(), cell(row.headrace()), cell(row.kafka()), ratioCell, targetCell, result);
    }

    private static String cell(@Nullable Samples samples) {
        if (samples == null) {
            return ABSENT;
        }
        return number(samples.median()) + " (" + number(samples.lowest()) + "-" + number(samples.highest()) + ")";
    }
}
