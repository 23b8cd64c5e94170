package dev.headrace.cli.remote;

import dev.headrace.cli.terminal.Failure;
import dev.headrace.cli.terminal.Terminal;
import dev.headrace.protocol.Text;
import dev.headrace.server.login.PasswordFile;
import dev.headrace.server.tls.KeyFiles;
import dev.headrace.server.tls.Password;
import dev.headrace.server.tls.TrustFile;
import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Option;

/**
 * How a command logs in and uses TLS. An option wins over its variable. No option takes a secret itself, since every
 * user of a machine can read a command line.
 */
public final class AccessOptions {
    private static final String LOGIN = "HEADRACE_LOGIN";
    private static final String PASSWORD = "HEADRACE_PASSWORD";
    private static final String TOKEN = "HEADRACE_TOKEN";
    private static final String TLS = "HEADRACE_TLS";
    private static final String TLS_CA = "HEADRACE_TLS_CA";
    private static final String TLS_CERT = "HEADRACE_TLS_CERT";
    private static final String TLS_KEY = "HEADRACE_TLS_KEY";
    private static final String TLS_PASSWORD = "HEADRACE_TLS_PASSWORD";
    private static final String FILE = "_FILE";

    /** Those that this reads. */
    public static final Set<String> VARIABLES = Set.of(
            LOGIN,
            PASSWORD,
            PASSWORD + FILE,
            TOKEN,
            TOKEN + FILE,
            TLS,
            TLS_CA,
            TLS_CERT,
            TLS_KEY,
            TLS_PASSWORD,
            TLS_PASSWORD + FILE);

    @Option(
            names = "--login",
            order = 111,
            paramLabel = "NAME",
            description = "Log in as this user, with the password from --password-file, " + PASSWORD + " or a prompt.")
    private @Nullable String login;

    @Option(names = "--password-file", order = 112, paramLabel = "FILE", description = "The password of --login.")
    private @Nullable Path passwordFile;

    @Option(names = "--token-file", order = 113, paramLabel = "FILE", description = "Log in with this bearer token.")
    private @Nullable Path tokenFile;

    @Option(names = "--tls", order = 114, description = "Use TLS. Each of the options below implies it.")
    private boolean tls;

    @Option(
            names = "--tls-ca",
            order = 115,
            paramLabel = "FILE",
            description = "The authorities to trust. Default: those that Java trusts.")
    private @Nullable Path authorities;

    @Option(names = "--tls-cert", order = 116, paramLabel = "FILE", description = "A client certificate to show.")
    private @Nullable Path certificate;

    @Option(
            names = "--tls-key",
            order = 117,
            paramLabel = "FILE",
            description = "Its key, if that is in a file of its own.")
    private @Nullable Path key;

    @Option(
            names = "--tls-password-file",
            order = 118,
            paramLabel = "FILE",
            description = "The password of those files.")
    private @Nullable Path tlsPasswordFile;

    /** Reads the files, and may ask for a password. */
    Access resolve(Terminal terminal) {
        try {
            return new Access(tls(terminal.environment()), login(terminal));
        } catch (IOException e) {
            throw Failure.of(e.getMessage() + ".", e);
        }
    }

    private @Nullable Tls tls(Map<String, String> variables) throws IOException {
        Path trusted = path(authorities, variables, TLS_CA);
        Path shown = path(certificate, variables, TLS_CERT);
        Path itsKey = path(key, variables, TLS_KEY);
        String secret = secret("--tls-password-file", tlsPasswordFile, variables, TLS_PASSWORD);
        if (itsKey != null && shown == null) {
            throw Failure.usage("--tls-key needs --tls-cert, the certificate that goes with the key.");
        }
        String flag = variables.getOrDefault(TLS, "").strip();
        if (!List.of("", "true", "false").contains(flag)) {
            throw Failure.usage(TLS + " takes true or false, not " + Text.quote(flag) + ".");
        }
        if (!tls && !flag.equals("true") && trusted == null && shown == null && secret == null) {
            return null;
        }
        var password = new Password(secret == null ? "" : secret, "--tls-password-file or " + TLS_PASSWORD);
        return Tls.load(
                trusted == null ? null : new TrustFile(trusted, password),
                shown == null ? null : new KeyFiles(shown, itsKey, password, password));
    }

    private @Nullable Login login(Terminal terminal) throws IOException {
        Map<String, String> variables = terminal.environment();
        // An option of one kind sets the variables of the other aside.
        boolean byPassword = login != null || passwordFile != null;
        String name = login != null ? login : tokenFile != null ? null : value(variables, LOGIN);
        Login.Token token = byPassword && tokenFile == null ? null : token(variables);
        if (token != null && (byPassword || name != null)) {
            throw Failure.usage("Both a user and a token are given, by options or by variables. Give one of them.");
        }
        if (name == null) {
            if (passwordFile != null) {
                throw Failure.usage("--password-file needs --login NAME, the user whose password it is.");
            }
            return token;
        }
        if (name.isEmpty() || name.contains(":")) {
            throw Failure.usage("--login takes only a user's name, with no colon. Put the password in a file, and"
                    + " give --password-file.");
        }
        String password = secret("--password-file", passwordFile, variables, PASSWORD);
        if (password == null && terminal.isInteractive()) {
            password = terminal.askSecret("Password of " + name + ": ");
        }
        if (password == null || password.isEmpty()) {
            throw Failure.usage("There is no password for " + Text.quote(name) + ". Give --password-file FILE, or set "
                    + PASSWORD + ".");
        }
        return new Login.Password(name, password);
    }

    private Login.@Nullable Token token(Map<String, String> variables) {
        Path file = file(tokenFile, variables, TOKEN);
        String text = value(variables, TOKEN);
        return file != null ? Login.Token.inFile(file) : text != null ? Login.Token.of(TOKEN, text) : null;
    }

    /** From the option's file, or else from the variable or the file that its twin names. */
    private static @Nullable String secret(
            String option, @Nullable Path given, Map<String, String> variables, String variable) throws IOException {
        Path file = file(given, variables, variable);
        if (file != null) {
            return PasswordFile.read(given != null ? option : variable + FILE, file);
        }
        String text = variables.getOrDefault(variable, "");
        return text.isEmpty() ? null : text;
    }

    private static @Nullable Path file(@Nullable Path given, Map<String, String> variables, String variable) {
        if (given == null && value(variables, variable) != null && value(variables, variable + FILE) != null) {
            throw Failure.usage("Both " + variable + " and " + variable + FILE + " are set. Unset one.");
        }
        return path(given, variables, variable + FILE);
    }

    private static @Nullable Path path(@Nullable Path given, Map<String, String> variables, String variable) {
        String text = value(variables, variable);
        return given != null || text == null ? given : Path.of(text);
    }

    private static @Nullable String value(Map<String, String> variables, String name) {
        String text = variables.getOrDefault(name, "").strip();
        return text.isEmpty() ? null : text;
    }
}
