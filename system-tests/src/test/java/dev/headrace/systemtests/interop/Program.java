package dev.headrace.systemtests.interop;

import static dev.headrace.systemtests.fixtures.Patience.eventually;
import static java.nio.charset.StandardCharsets.UTF_8;

import dev.headrace.systemtests.harness.Processes;
import dev.headrace.systemtests.harness.Scratch;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.io.Writer;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;

/** One running client program, spoken to in the line protocol of interop/README.md. */
final class Program implements AutoCloseable {
    private static final int LOG_TAIL_CHARS = 3_000;

    private final Scratch scratch = new Scratch("client");
    private final Path output = scratch.path().resolve("output");
    private final Path log = scratch.path().resolve("log");
    private final String description;
    private final Process process;
    private final Writer input;
    private boolean inputEnded;
    private int sent;

    Program(Client client, String... arguments) {
        this(client, Map.of(), arguments);
    }

    Program(Client client, Map<String, String> variables, String... arguments) {
        description = client + " " + String.join(" ", arguments);
        ProcessBuilder command = client.command(arguments);
        command.environment().putAll(variables);
        process = Processes.start(command.redirectOutput(output.toFile()).redirectError(log.toFile()));
        input = process.outputWriter(UTF_8);
    }

    /** Has a producer send these, and waits until they are acknowledged. */
    void send(List<Message> messages) throws IOException {
        for (Message message : messages) {
            input.write(message.producerLine() + "\n");
        }
        input.write("flush\n");
        input.flush();
        sent += messages.size();
        eventually(description + " is acknowledged")
                .failFast(this::requireNoFailure)
                .until(() -> lines("acked")
                                .mapToInt(fields -> Integer.parseInt(fields.get(0)))
                                .sum()
                        == sent);
    }

    /** The partitions that a consumer holds now. */
    List<Integer> assignment() {
        return lines("assigned").reduce(List.of(), (earlier, later) -> later).stream()
                .map(Integer::valueOf)
                .toList();
    }

    /** How often a consumer has been given partitions or has given some up. */
    long assignmentChanges() {
        return lines("assigned").count();
    }

    /** Everything that a consumer has read, in the order in which it did. */
    List<Message> received() {
        return lines("record").map(Message::parse).toList();
    }

    /** Ends the program's input, and waits for it to exit cleanly. */
    void finish() throws IOException {
        inputEnded = true;
        input.close();
        eventually(description + " exits").until(() -> !process.isAlive());
        requireNoFailure();
    }

    void requireNoFailure() {
        if (!process.isAlive() && (!inputEnded || process.exitValue() != 0)) {
            throw new AssertionError("Exit code " + process.exitValue() + " from " + report());
        }
    }

    /** All that it has written to standard error. */
    String log() {
        return read(log);
    }

    String report() {
        String text = log();
        return description + ", whose log ends:\n" + text.substring(Math.max(0, text.length() - LOG_TAIL_CHARS));
    }

    private Stream<List<String>> lines(String verb) {
        String text = read(output);
        // The last line may still be being written.
        return text.substring(0, text.lastIndexOf('\n') + 1)
                .lines()
                .map(line -> List.of(line.split(" ", -1)))
                .filter(fields -> fields.get(0).equals(verb))
                .map(fields -> fields.subList(1, fields.size()));
    }

    private static String read(Path file) {
        try {
            return new String(Files.readAllBytes(file), UTF_8);
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    @Override
    public void close() {
        Processes.kill(process);
        scratch.close();
    }
}
