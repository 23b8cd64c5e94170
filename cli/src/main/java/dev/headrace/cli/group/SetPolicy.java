package dev.headrace.cli.group;

import dev.headrace.cli.remote.HttpApi;
import dev.headrace.cli.terminal.Failure;
import dev.headrace.cli.terminal.Terminal;
import dev.headrace.cluster.settings.Tags;
import dev.headrace.protocol.Text;
import dev.headrace.server.steering.GroupReplies.Changed;
import dev.headrace.server.steering.GroupRequests;
import java.util.List;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;

@Command(
        name = "policy",
        description = {
            "Show or change which topics and tags a group may read, and how many members it needs.",
            "What is not given stays as it is. The group and the topics need not exist yet."
        },
        footerHeading = "%nExample:%n",
        footer = "  headrace group policy billing --topics orders,refunds --min-members 3")
final class SetPolicy extends SteeringCommand {
    @Option(names = "--topics", paramLabel = "A,B", description = "The only topics that it may read.")
    private @Nullable String topics;

    @Option(names = "--any-topic", description = "Let it read any topic.")
    private boolean anyTopic;

    @Option(
            names = "--tags",
            paramLabel = "A,B",
            description = "A claimed group must subscribe with tags, and only with these.")
    private @Nullable String tags;

    @Option(names = "--any-tag", description = "Let it subscribe with any tags, or none.")
    private boolean anyTag;

    @Option(
            names = "--min-members",
            paramLabel = "N",
            description = "Assign it nothing new while it has fewer members. 1 lifts the rule.")
    private @Nullable Integer minMembers;

    SetPolicy(Terminal terminal) {
        super(terminal);
    }

    @Override
    protected void checkUsage() {
        super.checkUsage();
        if (anyTopic && topics != null) {
            throw Failure.usage("Give either --topics or --any-topic.");
        }
        if (anyTag && tags != null) {
            throw Failure.usage("Give either --tags or --any-tag.");
        }
        if (minMembers != null && minMembers < 1) {
            throw Failure.usage("--min-members takes 1 or more.");
        }
    }

    @Override
    protected void run(HttpApi api) {
        List<String> allowed = topics != null ? List.of(topics.split(",", -1)) : anyTopic ? List.of() : null;
        List<String> allowedTags = tags != null ? Tags.split(tags) : anyTag ? List.of() : null;
        // With nothing to change, a dry run shows the policy and commits nothing.
        boolean onlyShow = allowed == null && allowedTags == null && minMembers == null;
        var request = new GroupRequests.Policy(
                allowed, allowedTags, minMembers, guard.isDryRun() || onlyShow, guard.expectedCluster());
        show(api.post(path("policy"), request, Changed.class), this::print);
    }

    private void print(Changed change) {
        String opening = !change.changed() ? "Group " : change.dryRun() ? "After the change, group " : "Now group ";
        terminal.println(opening + Text.quote(group) + " " + Controls.phrase(change.policy()) + ".");
    }
}
