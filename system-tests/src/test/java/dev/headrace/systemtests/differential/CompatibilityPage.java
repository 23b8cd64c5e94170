package dev.headrace.systemtests.differential;

import java.util.List;
import java.util.stream.Stream;

/** Reads the tables of docs/compatibility.md. */
record CompatibilityPage(String markdown) {
    private static final int HEADER_LINES = 2;

    /** The cells of the table under this heading. */
    List<List<String>> rows(String heading) {
        return markdown.lines()
                .dropWhile(line -> !line.equals("## " + heading))
                .skip(1)
                .takeWhile(line -> !line.startsWith("#"))
                .filter(line -> line.startsWith("|"))
                .skip(HEADER_LINES)
                .map(line -> Stream.of(line.substring(1, line.length() - 1).split("\\|", -1))
                        .map(String::strip)
                        .toList())
                .toList();
    }
}
