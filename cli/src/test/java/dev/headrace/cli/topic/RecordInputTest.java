package dev.headrace.cli.topic;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.io.ByteArrayInputStream;
import java.io.InputStream;
import java.util.ArrayList;
import java.util.List;
import java.util.Random;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class RecordInputTest {
    @ParameterizedTest
    @ValueSource(ints = {1, 7, 1 << 20})
    void recordsAreTheSameHoweverTheInputIsSplit(int bytesPerRead) {
        var random = new Random(bytesPerRead);
        List<String> records = IntStream.range(0, 40)
                .mapToObj(i -> "\r".repeat(i % 2) + "x".repeat(i == 20 ? 200_000 : random.nextInt(3) * 4000))
                .toList();
        var in = new ByteArrayInputStream((String.join("\r\n", records) + "\r\n").getBytes(UTF_8)) {
            @Override
            public synchronized int read(byte[] buffer, int offset, int length) {
                return super.read(buffer, offset, Math.min(length, bytesPerRead));
            }
        };

        var input = new RecordInput(in, "\r\n".getBytes(UTF_8), 200_000);
        var read = new ArrayList<String>();
        for (byte[] record = input.next(); record != null; record = input.next()) {
            read.add(new String(record, UTF_8));
        }

        assertThat(read).isEqualTo(records);
    }

    @Test
    void endlessInputWithoutADelimiterIsRefused() {
        var endless = new InputStream() {
            @Override
            public int read() {
                return 0;
            }

            @Override
            public int read(byte[] buffer, int offset, int length) {
                return length;
            }
        };

        assertThatThrownBy(new RecordInput(endless, new byte[] {'\n'}, 100_000)::next)
                .hasMessageContaining("100000");
    }
}
