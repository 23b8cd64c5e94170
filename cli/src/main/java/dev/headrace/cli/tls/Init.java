package dev.headrace.cli.tls;

import dev.headrace.cli.terminal.Terminal;
import dev.headrace.server.tls.Authority;
import dev.headrace.server.tls.Pem;
import java.security.SecureRandom;
import java.time.Duration;
import java.time.Instant;
import java.time.LocalDate;
import java.time.ZoneOffset;
import java.util.HexFormat;
import java.util.List;
import java.util.stream.Collectors;
import javax.security.auth.x500.X500Principal;
import picocli.CommandLine.Command;

@Command(
        name = "init",
        description = "Make an authority, a certificate for each node and a password for admin, and print the commands"
                + " that start the nodes. Nothing is overwritten.",
        footerHeading = "%nExamples:%n",
        footer = {
            "  headrace tls init node-a node-b node-c",
            "  headrace tls init 10.0.0.1,kafka.example.com --dir /etc/headrace/tls --days 90"
        })
final class Init extends IssuingCommand {
    private static final int NAME_BYTES = 4;
    private static final int PASSWORD_BYTES = 16;

    Init(Terminal terminal) {
        super(terminal);
    }

    @Override
    Authority authority(Instant now, NewFiles files) {
        // Messages tell authorities apart by their names.
        var name = new X500Principal(
                "CN=Headrace nodes " + LocalDate.ofInstant(now, ZoneOffset.UTC) + " " + randomHex(NAME_BYTES));
        Authority authority = Authority.create(name, now.minus(BACKDATING), now.plus(Duration.ofDays(AUTHORITY_DAYS)));
        files.addPublic(authorityFile(), Pem.of(authority.own().chain()));
        files.addSecret(authorityKeyFile(), Pem.of(authority.own().key()));
        files.addSecret(passwordFile(), randomHex(PASSWORD_BYTES) + "\n");
        return authority;
    }

    private static String randomHex(int sizeBytes) {
        byte[] bytes = new byte[sizeBytes];
        new SecureRandom().nextBytes(bytes);
        return HexFormat.of().formatHex(bytes);
    }

    @Override
    List<String> meeting(List<NodeNames> nodes) {
        return nodes.size() == 1
                ? List.of()
                : List.of("--seeds", nodes.stream().map(NodeNames::asEndpoint).collect(Collectors.joining(",")));
    }

    @Override
    String remedy() {
        return "For more nodes under that authority use 'headrace tls add'; for a new one, give another --dir.";
    }
}
