package dev.headrace.bench.report;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.List;
import org.junit.jupiter.api.Test;

class TableTest {
    private static final Samples HIGH = new Samples(List.of(300.0, 100.0, 120.0));
    private static final Samples LOW = new Samples(List.of(90.0, 110.0));

    @Test
    void judgesTheRatioOfMedians() {
        var rows = List.of(
                new Row("Speed", HIGH, LOW, Target.atLeast(1.2)),
                new Row("Memory", HIGH, LOW, Target.atMost(0.5)),
                new Row("Alone", HIGH, null, Target.atLeast(1)),
                new Row("Own", HIGH, LOW, Target.atMost(9).alone()));

        assertThat(Table.render(rows, true)).isEqualTo("""
                | Measure | Headrace      | Kafka          | Ratio | Target               | Result |
                | ---     | ---           | ---            | ---   | ---                  | ---    |
                | Speed   | 120 (100-300) | 100 (90.0-110) | 1.20  | at least 1.2         | met    |
                | Memory  | 120 (100-300) | 100 (90.0-110) | 1.20  | at most 0.5          | missed |
                | Alone   | 120 (100-300) | -              | -     | at least 1.0         | -      |
                | Own     | 120 (100-300) | 100 (90.0-110) | 1.20  | Headrace at most 9.0 | missed |
                """);
        assertThat(Table.render(rows, false)).doesNotContain("met", "missed");
    }

    @Test
    void saysOnceWhyKafkaHasNoFigures() {
        Row row = new Row("Own", HIGH, null, Target.atMost(200).alone()).withKafkaFailure("It ran out of files.");

        assertThat(Table.render(List.of(row, row), true)).isEqualTo("""
                | Measure | Headrace      | Kafka       | Ratio | Target                 | Result |
                | ---     | ---           | ---         | ---   | ---                    | ---    |
                | Own     | 120 (100-300) | did not run | -     | Headrace at most 200.0 | met    |
                | Own     | 120 (100-300) | did not run | -     | Headrace at most 200.0 | met    |

                It ran out of files.
                """);
    }
}
