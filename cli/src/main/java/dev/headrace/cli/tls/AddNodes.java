package dev.headrace.cli.tls;

import dev.headrace.cli.terminal.Failure;
import dev.headrace.cli.terminal.Terminal;
import dev.headrace.protocol.Text;
import dev.headrace.server.tls.Authority;
import dev.headrace.server.tls.BadMaterial;
import dev.headrace.server.tls.Certified;
import dev.headrace.server.tls.KeyFiles;
import java.nio.file.Files;
import java.time.Instant;
import java.util.List;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;

@Command(
        name = "add",
        description = "Make certificates for more nodes, under the authority that 'tls init' made, and print the"
                + " commands that start them. Nothing is overwritten.",
        footerHeading = "%nExample:%n",
        footer = "  headrace tls add node-d node-e --join node-a")
final class AddNodes extends IssuingCommand {
    @Option(names = "--join", paramLabel = "HOST[:PORT],...", description = "Members, for the commands that it prints.")
    private String members = "MEMBER";

    AddNodes(Terminal terminal) {
        super(terminal);
    }

    @Override
    Authority authority(Instant now, NewFiles files) {
        if (Files.notExists(authorityKeyFile())) {
            throw Failure.of(Text.quote(authorityKeyFile().toString())
                    + " does not exist. Give the --dir in which 'headrace tls init' made the authority.");
        }
        try {
            Certified own = KeyFiles.ofPem(authorityFile(), authorityKeyFile()).load(now);
            if (own.certificate().getBasicConstraints() < 0) {
                throw Failure.of(Text.quote(authorityFile().toString())
                        + " is not an authority's certificate. Make one with 'headrace tls init'.");
            }
            return new Authority(own);
        } catch (BadMaterial e) {
            throw Failure.of(e.getMessage() + ".", e);
        }
    }

    @Override
    List<String> meeting(List<NodeNames> nodes) {
        return List.of("--join", members);
    }

    @Override
    String remedy() {
        return "To renew that certificate, move the file away first.";
    }
}
