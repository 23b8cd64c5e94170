package dev.headrace.cli;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import dev.headrace.cli.terminal.StopRequest;
import dev.headrace.cli.terminal.Terminal;
import java.io.ByteArrayInputStream;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.OutputStream;
import java.io.UncheckedIOException;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;

/** One run of the command in this JVM. */
final class Cli {
    final StopRequest stop = StopRequest.manual();
    private final List<String> arguments = new ArrayList<>();
    private final ByteArrayOutputStream out = new ByteArrayOutputStream();
    private final ByteArrayOutputStream err = new ByteArrayOutputStream();
    private OutputStream sink = out;
    private byte[] input = {};
    private Map<String, String> environment = Map.of();
    private boolean interactive;

    /** The words are split at spaces; the further arguments are not. */
    Cli(String words, Object... more) {
        arguments.addAll(words.isEmpty() ? List.of() : List.of(words.split(" ")));
        with(more);
    }

    Cli with(Object... more) {
        List.of(more).forEach(argument -> arguments.add(argument.toString()));
        return this;
    }

    Cli input(String text) {
        return input(text.getBytes(UTF_8));
    }

    Cli input(byte[] bytes) {
        input = bytes;
        return this;
    }

    Cli answering(String answer) {
        interactive = true;
        return input(answer + "\n");
    }

    Cli environment(Map<String, String> variables) {
        environment = variables;
        return this;
    }

    Cli outputFailsWith(String message) {
        sink = new OutputStream() {
            @Override
            public void write(int b) throws IOException {
                throw new IOException(message);
            }
        };
        return this;
    }

    int run() {
        var terminal = new Terminal(new ByteArrayInputStream(input), sink, err, environment, () -> interactive, stop);
        return Main.run(terminal, arguments.toArray(String[]::new));
    }

    CompletableFuture<Integer> runInBackground() {
        return CompletableFuture.supplyAsync(this::run, task -> new Thread(task).start());
    }

    /** Returns the standard output. */
    String succeeds() {
        int exitCode = run();
        assertThat(exitCode).as("%s: %s", arguments, err).isZero();
        return out();
    }

    JsonNode json() {
        return parse(with("--json").succeeds());
    }

    /** Returns the one line on standard error. */
    String fails(int exitCode) {
        int actual = run();
        assertThat(actual).as("%s: %s", arguments, err).isEqualTo(exitCode);
        assertThat(err()).hasLineCount(1).startsWith("headrace: ");
        return err();
    }

    String out() {
        return out.toString(UTF_8);
    }

    byte[] outBytes() {
        return out.toByteArray();
    }

    String err() {
        return err.toString(UTF_8);
    }

    static JsonNode parse(String json) {
        try {
            return new ObjectMapper().readTree(json);
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }
}
