package dev.headrace.cli.terminal;

import dev.headrace.protocol.Text;
import java.util.ArrayList;
import java.util.Collection;
import java.util.List;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/** Aligned columns that {@code awk} can split: one line for a row, no borders, and "-" for an empty cell. */
public final class Table {
    private final List<List<String>> rows = new ArrayList<>();

    public Table(String... headings) {
        rows.add(List.of(headings));
    }

    public void add(@Nullable Object... cells) {
        var row = new ArrayList<String>(cells.length);
        for (Object cell : cells) {
            String text = cell instanceof Collection<?> items
                    ? items.stream().map(String::valueOf).collect(Collectors.joining(","))
                    : cell == null ? "" : cell.toString();
            row.add(text.isEmpty() ? "-" : Text.escape(text));
        }
        rows.add(row);
    }

    public void print(Terminal terminal) {
        int[] widths = new int[rows.get(0).size()];
        for (List<String> row : rows) {
            for (int i = 0; i < widths.length; i++) {
                widths[i] = Math.max(widths[i], width(row.get(i)));
            }
        }
        for (List<String> row : rows) {
            var line = new StringBuilder();
            for (int i = 0; i < widths.length - 1; i++) {
                line.append(row.get(i)).append(" ".repeat(widths[i] - width(row.get(i)) + 2));
            }
            terminal.println(line.append(row.get(widths.length - 1)).toString());
        }
    }

    private static int width(String cell) {
        return cell.codePointCount(0, cell.length());
    }
}
