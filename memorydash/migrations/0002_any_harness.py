from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [("memorydash", "0001_initial")]

    operations = [
        migrations.RenameModel("Harness", "Connection"),
        migrations.AddField("connection", "harness", models.CharField(default="dsh", max_length=16)),
        migrations.RenameField("session", "dsh_home", "home"),
        migrations.AddField("session", "harness", models.CharField(default="dsh", max_length=16)),
    ]
