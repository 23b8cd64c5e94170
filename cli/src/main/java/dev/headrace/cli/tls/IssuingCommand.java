package dev.headrace.cli.tls;

import dev.headrace.cli.terminal.Count;
import dev.headrace.cli.terminal.Failure;
import dev.headrace.cli.terminal.Json;
import dev.headrace.cli.terminal.ShellWord;
import dev.headrace.cli.terminal.Terminal;
import dev.headrace.server.peer.PeerTlsSettings;
import dev.headrace.server.tls.Authority;
import dev.headrace.server.tls.Certified;
import dev.headrace.server.tls.Pem;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.concurrent.Callable;
import java.util.stream.Collectors;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

/** A verb that gives each of some nodes a key and a certificate, and prints the commands that start them. */
abstract class IssuingCommand implements Callable<Integer> {
    static final int AUTHORITY_DAYS = 3650;

    /** A certificate must be good at once on a machine whose clock is behind. */
    static final Duration BACKDATING = Duration.ofHours(1);

    record IssuedNode(String host, String file, List<String> names, String command) {}

    record Issued(String authorityFile, String adminPasswordFile, String validUntil, List<IssuedNode> nodes) {}

    private final Terminal terminal;

    @Parameters(
            paramLabel = "HOST[,NAME...]",
            arity = "1..*",
            description = "One for each node: its name or address, and any others by which clients reach it.")
    private List<String> hosts = new ArrayList<>();

    @Option(names = "--dir", paramLabel = "DIR", description = "Where the files are kept. Default: ./tls.")
    private Path directory = Path.of("tls");

    @Option(names = "--days", paramLabel = "N", description = "How long a node's certificate lasts. Default: 730.")
    private int days = 730;

    @Option(names = "--json", description = "Print the result as JSON.")
    private boolean json;

    IssuingCommand(Terminal terminal) {
        this.terminal = terminal;
    }

    /** Reads the authority, or makes it and adds its files. */
    abstract Authority authority(Instant now, NewFiles files);

    /** The options by which each of these nodes finds the others. */
    abstract List<String> meeting(List<NodeNames> nodes);

    /** What to do about a file that is there already. */
    abstract String remedy();

    final Path authorityFile() {
        return directory.resolve("authority.crt");
    }

    final Path authorityKeyFile() {
        return directory.resolve("authority.key");
    }

    final Path passwordFile() {
        return directory.resolve("admin.password");
    }

    @Override
    public final Integer call() {
        if (days < 1 || days > AUTHORITY_DAYS) {
            throw Failure.usage("--days is " + days + ". Give 1 to " + AUTHORITY_DAYS + ".");
        }
        List<NodeNames> nodes = nodes();
        List<String> meeting = meeting(nodes);
        Instant now = Instant.now().truncatedTo(ChronoUnit.SECONDS);
        var files = new NewFiles(directory);
        Authority authority = authority(now, files);
        Instant until = Collections.min(
                List.of(now.plus(Duration.ofDays(days)), authority.own().expiry()));
        List<IssuedNode> issued = new ArrayList<>();
        for (NodeNames node : nodes) {
            Certified certified = authority.issue(node.subject(), node.certified(), now.minus(BACKDATING), until);
            // One file, so that a node never finds a new key beside an old certificate.
            Path file = directory.resolve(node.asFileName() + ".pem");
            files.addSecret(file, Pem.of(certified.key()) + Pem.of(certified.chain()));
            issued.add(new IssuedNode(node.host(), file.toString(), node.certified(), command(node, file, meeting)));
        }
        files.write(remedy());
        show(new Issued(authorityFile().toString(), passwordFile().toString(), until.toString(), issued));
        return 0;
    }

    private List<NodeNames> nodes() {
        List<NodeNames> nodes = hosts.stream().map(NodeNames::parse).toList();
        Set<String> seen = new HashSet<>();
        for (NodeNames node : nodes) {
            if (!seen.add(node.host())) {
                throw Failure.usage(node.host() + " is given twice. Nodes on one machine can share its certificate.");
            }
        }
        return nodes;
    }

    private String command(NodeNames node, Path file, List<String> meeting) {
        List<String> words = new ArrayList<>(List.of("headrace", "start"));
        if (node.isLoopback()) {
            words.addAll(List.of("--bind", node.host(), "--data-dir", "data-" + node.asFileName()));
        } else {
            words.addAll(List.of("--bind", node.host().contains(":") ? "::" : "0.0.0.0"));
        }
        words.addAll(List.of("--advertise", node.asEndpoint(), "--peer-advertise", node.asEndpoint()));
        words.addAll(meeting);
        words.addAll(List.of("--admin-password-file", passwordFile().toString()));
        words.addAll(List.of("--set", "ssl.keystore.location=" + file));
        words.addAll(List.of("--set", PeerTlsSettings.KEYSTORE_NAME + "=" + file));
        words.addAll(List.of("--set", PeerTlsSettings.TRUSTSTORE_NAME + "=" + authorityFile()));
        return words.stream().map(ShellWord::of).collect(Collectors.joining(" "));
    }

    private void show(Issued issued) {
        if (json) {
            Json.print(terminal, issued);
            return;
        }
        terminal.println("Issued " + Count.of(issued.nodes().size(), "certificate") + ", valid until "
                + issued.validUntil() + ".");
        terminal.println("Whoever has " + authorityKeyFile() + " can make a member: keep it off the nodes.");
        for (IssuedNode node : issued.nodes()) {
            terminal.println("");
            terminal.println("On " + node.host() + ", with " + node.file() + ", " + issued.authorityFile() + " and "
                    + issued.adminPasswordFile() + ":");
            terminal.println("  " + node.command());
        }
        terminal.println("");
        terminal.println("Then:");
        terminal.println("  headrace cluster status --server "
                + ShellWord.of(NodeNames.parse(issued.nodes().get(0).host()).asEndpoint() + ":9092") + " --tls-ca "
                + ShellWord.of(issued.authorityFile()) + " --login admin --password-file "
                + ShellWord.of(issued.adminPasswordFile()));
    }
}
