package dev.headrace.cli.terminal;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.headrace.protocol.Text;
import java.io.BufferedOutputStream;
import java.io.ByteArrayOutputStream;
import java.io.Console;
import java.io.FileDescriptor;
import java.io.FileOutputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.io.PrintStream;
import java.util.Map;
import java.util.function.BooleanSupplier;

/**
 * A command's surroundings. Results go to standard output, which is buffered; everything else goes to standard error.
 * Only the command's own thread writes results.
 */
public final class Terminal {
    /** Whoever read the output has gone, as {@code head} does. The command ends quietly. */
    public static final class ReaderGone extends RuntimeException {
        ReaderGone(IOException cause) {
            super(cause);
        }
    }

    private static final int BUFFER_BYTES = 64 * 1024;

    private final InputStream in;
    private final OutputStream out;
    private final PrintStream err;
    private final Map<String, String> environment;
    private final BooleanSupplier interactive;
    private final StopRequest stopRequest;

    public Terminal(
            InputStream in,
            OutputStream out,
            OutputStream err,
            Map<String, String> environment,
            BooleanSupplier interactive,
            StopRequest stopRequest) {
        this.in = in;
        this.out = new BufferedOutputStream(out, BUFFER_BYTES);
        this.err = new PrintStream(err, true, UTF_8);
        this.environment = environment;
        this.interactive = interactive;
        this.stopRequest = stopRequest;
    }

    public static Terminal ofProcess(StopRequest stopRequest) {
        // System.out would hide a failed write.
        var out = new FileOutputStream(FileDescriptor.out);
        return new Terminal(System.in, out, System.err, System.getenv(), Terminal::hasConsole, stopRequest);
    }

    public InputStream in() {
        return in;
    }

    public Map<String, String> environment() {
        return environment;
    }

    /** Whether a person can be asked a question. */
    public boolean isInteractive() {
        return interactive.getAsBoolean();
    }

    public StopRequest stopRequest() {
        return stopRequest;
    }

    /** Prints one line of the result, with control characters spelled out. */
    public void println(String line) {
        write((Text.escape(line) + "\n").getBytes(UTF_8));
    }

    /** Adds bytes to the result as they are. */
    public void write(byte[] bytes) {
        try {
            out.write(bytes);
        } catch (IOException e) {
            throw cannotWrite(e);
        }
    }

    public void flush() {
        try {
            out.flush();
        } catch (IOException e) {
            throw cannotWrite(e);
        }
    }

    /** Says something that is not part of the result, as exactly one line. */
    public void tell(String message) {
        err.println("headrace: " + Text.escape(message));
    }

    /** Shows a person a line that the next call overwrites; an empty one clears it. */
    public void status(String line) {
        if (isInteractive()) {
            err.print("\r" + Text.escape(line) + "\u001b[K");
            err.flush();
        }
    }

    public void prompt(String question) {
        err.print(Text.escape(question));
        err.flush();
    }

    /** Asks a person for a line that is not shown as it is typed. Empty if the input has ended. */
    @SuppressWarnings("SystemConsoleNull") // There is none where the input is not this process's terminal.
    public String askSecret(String question) {
        Console console = in.equals(System.in) ? System.console() : null;
        if (console != null) {
            char[] typed = console.readPassword("%s", Text.escape(question));
            return typed == null ? "" : new String(typed);
        }
        prompt(question);
        var line = new ByteArrayOutputStream();
        try {
            // Byte by byte, since what follows the line is the command's.
            for (int next = in.read(); next >= 0 && next != '\n'; next = in.read()) {
                line.write(next);
            }
        } catch (IOException e) {
            throw Failure.of("Cannot read the answer: " + e.getMessage() + ". Give it in a file.", e);
        }
        return line.toString(UTF_8);
    }

    private static RuntimeException cannotWrite(IOException cause) {
        if (String.valueOf(cause.getMessage()).contains("Broken pipe")) {
            return new ReaderGone(cause);
        }
        return Failure.of("Cannot write the output: " + cause.getMessage() + ". Send it somewhere else.", cause);
    }

    @SuppressWarnings("SystemConsoleNull") // Java 22 to 24 always have a console, and only they have to ask it.
    private static boolean hasConsole() {
        Console console = System.console();
        if (console == null || Runtime.version().feature() < 22) {
            return console != null;
        }
        try {
            return (boolean) Console.class.getMethod("isTerminal").invoke(console);
        } catch (ReflectiveOperationException e) {
            throw new LinkageError("Java 22 and later have Console.isTerminal", e);
        }
    }
}
