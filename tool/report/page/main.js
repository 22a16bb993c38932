showVerdict();
showSource();
showPatch();
showTrials();
showCharts();
showEffort();
showGraph();
showVector();
startView({file: '', ...hottestPlace(variables), trial: firstTrial(), ...ALL_ROWS, ...FIRST_ORDER});
