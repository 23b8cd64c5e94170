package dev.headrace.cli.terminal;

import static org.assertj.core.api.Assertions.assertThat;

import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class QuantitiesTest {
    @ParameterizedTest
    @CsvSource({
        "10MB, 10000000, 10MB",
        "1.5 GiB, 1610612736, 1.5GiB",
        "10mb, 10000000, 10MB",
        "64KB, 64000, 64kB",
        "0B, 0, 0B",
        "1025 bytes, 1025, 1025B",
        "1024KiB, 1048576, 1MiB"
    })
    void readsAndShowsSizes(String typed, long bytes, String shown) {
        assertThat(Quantities.bytes(typed)).hasValue(bytes);
        assertThat(Quantities.milliseconds(typed)).isEmpty();
        assertThat(Quantities.size(bytes)).isEqualTo(shown);
        assertThat(Quantities.requireBytesPerSecond("--limit", typed + "/s")).isEqualTo(bytes);
    }

    @ParameterizedTest
    @CsvSource({
        "15m, 900000, 15m",
        "1h30m, 5400000, 90m",
        "1.5 s, 1500, 1.5s",
        "200ms, 200, 200ms",
        "2 days, 172800000, 2d"
    })
    void readsAndShowsTimes(String typed, long ms, String shown) {
        assertThat(Quantities.milliseconds(typed)).hasValue(ms);
        assertThat(Quantities.bytes(typed)).isEmpty();
        assertThat(Quantities.time(ms)).isEqualTo(shown);
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "",
                " ",
                "10",
                "MB",
                "15M",
                "10Mb",
                "-1MB",
                "1,5GB",
                "1e3B",
                "0.1B",
                "0.1ms",
                "1h30",
                "1MB2kB",
                "99999999TB",
                "9999999999999999999d",
                "10MB/s"
            })
    void nonsenseIsNeither(String typed) {
        assertThat(Quantities.bytes(typed)).isEmpty();
        assertThat(Quantities.milliseconds(typed)).isEmpty();
    }

    @Test
    void measurementsAreShownToThreeDigits() {
        assertThat(Quantities.roughRate(9_876_543)).isEqualTo("9.88MB/s");
        assertThat(Quantities.roughTime(100_000)).isEqualTo("1.67m");
    }
}
