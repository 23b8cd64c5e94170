package dev.headrace.cli;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import java.nio.file.Files;
import java.nio.file.Path;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class CompletionTest {
    private static final String PRESS_TAB = """
            compopt() { :; } # The real one works only under a terminal's line editor.
            source "$0"
            COMP_LINE="headrace $1" COMP_WORDS=(headrace $1)
            COMP_CWORD=$((${#COMP_WORDS[@]} - 1))
            _complete_headrace
            echo "${COMPREPLY[*]}"
            """;

    @ParameterizedTest
    @CsvSource({"clu, cluster", "node for, forget", "topic create --part, --partitions", "start --data, --data-dir"})
    void bashCompletesCommandsAndOptions(String typed, String expected, @TempDir Path directory) throws Exception {
        Path script = Files.writeString(directory.resolve("headrace.bash"), new Cli("completion").succeeds());

        Process bash = new ProcessBuilder("bash", "-c", PRESS_TAB, script.toString(), typed)
                .redirectErrorStream(true)
                .start();

        assertThat(new String(bash.getInputStream().readAllBytes(), UTF_8)).isEqualTo(expected + "\n");
    }
}
