// Plays tests/runtime/player_cases.json with the page's player, and spells its events as `play --json` does.
([cases, unmetText]) =>
  JSON.stringify(
    JSON.parse(cases).map(({ name, graphs, start, flags, choices, draws }) => {
      const player = new Player(new Map(graphs.map(graph => [graph.id, graph])), () => draws.shift());
      const play = player.play(start),
        events = [];
      let fault = null;
      try {
        for (let next = play.next(), answer; !next.done; next = play.next(answer)) {
          const { event, speaker, text, voice, prompt, options, op, args } = next.value;
          if (event === "ready") {
            for (const [flag, value] of Object.entries(flags)) player.flags.set(flag, value);
          } else if (event === "say") {
            if (voice) events.push({ event: "voice", voice });
            events.push({ event, speaker: plainText(speaker) || null, text: plainText(text) });
          } else if (event === "choice") {
            if (plainText(prompt)) events.push({ event: "prompt", text: plainText(prompt) });
            options.forEach(({ enabled, edge }, at) => {
              if (!enabled)
                events.push({ event: "hint", option: at + 1, text: plainText(edge.unmetText ?? unmetText) });
            });
            answer = choices.shift() - 1;
            events.push({ event, options: options.map(option => plainText(option.text)), chosen: answer + 1 });
          } else if (op) {
            events.push(op === "core:wait" ? { event: "wait", ms: args.ms } : { event, op, args });
          }
        }
      } catch (error) {
        if (!(error instanceof Fault)) throw error;
        fault = error.code;
      }
      return { name, events, fault, final: Object.fromEntries(player.flags), unused: choices.length + draws.length };
    }),
  );
