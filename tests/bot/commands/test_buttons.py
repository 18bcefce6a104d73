from shaney.store.settings import all_channels


async def test_a_press_keeps_what_was_changed_since_its_question(discord, room, host):
    await host.enable(room, [])
    question = await discord.command(room, "shaney settings", shared=True)
    await discord.command(room, "shaney settings", chance=5)
    await question.press("Share")
    channel = host.engine.settings.find(room.id)
    assert channel.shared and channel.chance == 5


async def test_a_press_does_not_bring_back_a_deleted_channel(discord, room, host):
    await host.enable(room, [])
    question = await discord.command(room, "shaney settings", shared=True)
    discord.delete_channel(room)
    await host.heard_everything()
    assert "nothing was changed" in (await question.press("Share")).text
    await host.heard_everything()
    assert host.engine.settings.find(room.id) is None and not host.store.read(all_channels)
